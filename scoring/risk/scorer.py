"""Scores the catalogue's attacks on one system. Nothing here touches the warehouse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod

from ...schemas.vocabulary import Defence, Family, Knowledge, Mode
from .. import rates
from ..rates.levels import default_ladder
from .arithmetic import Scale, any_of, fixed_scale, min_max_scale, risk_score
from .model import UNKNOWN, Attack, Explanation, Formulas, ModeScore, Profile, RuledOut, Span, Variant, is_borrowed
from .questionnaire import VOCABULARIES
from .terms import Terms

_VALUE, _LOW, _HIGH = range(3)  # the places in a Span
# Products of the same factors in another order must tie.
_DECIMALS = 9
_LEAST_FEASIBLE = "Eq. 4 as printed gives 0 to the least feasible attack, even though it is possible."
_NO_MYOPIC_RATE = (
    "No paper in the warehouse gives a myopic attacker's rate, and those of attackers who know more would overstate "
    "it. This is a prior, not evidence. 'attackbase measure --myopic' measures it on your model."
)


class Scorer:
    """A rate depends on the attack and the system's characteristics alone, so no safer answer can raise one."""

    def __init__(
        self, profile: Profile, evidence: rates.Evidence, attacks: Sequence[Attack], formulas: Formulas
    ) -> None:
        self.profile = profile
        self._evidence, self._attacks, self._formulas = evidence, attacks, formulas
        self._is_paper = formulas is Formulas.PAPER
        # In the paper one exact match is enough to stand alone.
        self._ladder = replace(default_ladder(), enough_papers=1) if self._is_paper else default_ladder()
        self._estimates: dict[tuple[object, ...], rates.Estimate] = {}

    def results(self, is_retrained: bool) -> tuple[list[Variant], list[RuledOut]]:
        terms = Terms(self.profile.answers, self._formulas)
        scales = self._scales(terms)
        variants, ruled_out = [], []
        for attack in self._attacks:
            reasons = tuple(terms.obstacles(attack))
            if not reasons and self._is_scaled_away(attack, terms, scales):
                reasons = (_LEAST_FEASIBLE,)
            if reasons:
                ruled_out.append(RuledOut(self.profile, attack, reasons))
                continue
            score, low, high = (self._score(attack, terms, scales, is_retrained, end) for end in (_VALUE, _LOW, _HIGH))
            explanation = self._explain(attack, terms, scales, is_retrained)
            variants.append(Variant(attack, score, low if terms.is_certain(attack) else 0.0, high, explanation))
        return variants, ruled_out

    def family_scores(self, changed: Mapping[str, str], is_retrained: bool) -> dict[Family, float]:
        """Each family's worst score if some factors or impacts were answered otherwise."""
        terms = Terms({**self.profile.answers, **changed}, self._formulas)
        scales = self._scales(terms)
        scores = dict.fromkeys(Family, 0.0)
        for attack in self._attacks:
            # Eq. 1 is the quickest way to see that most attacks are out.
            if _feasibility(attack, terms, _VALUE) and terms.is_possible(attack):
                score = self._score(attack, terms, scales, is_retrained, _VALUE)
                scores[attack.family] = max(scores[attack.family], score)
        return scores

    def _score(self, attack: Attack, terms: Terms, scales: Mapping[Mode, Scale], is_retrained: bool, end: int) -> float:
        likelihoods = [
            scales[mode](feasibility) * self._rate(attack, mode, is_retrained)[0][end]
            for mode, feasibility in _feasibilities(attack, terms, end).items()
            if feasibility
        ]
        score = risk_score(likelihoods, any_of(term.span[end] for term in terms.impacts(attack)))
        if end == _VALUE:
            score *= terms.applicability(attack)
        multiplier = self._multiplier(attack, is_retrained)
        return round(score * _span(multiplier)[end] if multiplier else score, _DECIMALS)

    def _explain(self, attack: Attack, terms: Terms, scales: Mapping[Mode, Scale], is_retrained: bool) -> Explanation:
        modes = []
        for mode, feasibility in _feasibilities(attack, terms, _VALUE).items():
            if feasibility:
                trigger, scaled = attack.triggers[mode], scales[mode](feasibility)
                rate, evidence = self._rate(attack, mode, is_retrained)
                term = terms.term(trigger) if trigger else None
                modes.append(ModeScore(mode, term, feasibility, scaled, rate, scaled * rate.value, evidence))
        impacts, multiplier = terms.impacts(attack), self._multiplier(attack, is_retrained)
        notes = [
            f"It applies only if {name} is {' or '.join(values)}, which is unknown. The score is cut to that share "
            "of the possible answers, and the range is not."
            for name, values in attack.only_for.items()
            if terms.answers[name] == UNKNOWN
        ]
        if is_retrained and attack.is_mitigated_by_retraining:
            notes += [self._on_retraining(attack, mode.mode) for mode in (modes[:1] if self._is_paper else modes)]
        return Explanation(
            tuple(terms.factors(attack)),
            tuple(modes),
            tuple(impacts),
            any_of(mode.likelihood for mode in modes),
            any_of(term.span.value for term in impacts),
            multiplier.success_rate if multiplier else None,
            tuple(notes),
            terms.applicability(attack),
        )

    def _scales(self, terms: Terms) -> dict[Mode, Scale]:
        if not self._is_paper:
            return dict.fromkeys(Mode, fixed_scale)
        found = [_feasibilities(attack, terms, _VALUE) for attack in self._attacks if terms.fits(attack)]
        return {mode: min_max_scale([modes[mode] for modes in found if mode in modes]) for mode in Mode}

    def _is_scaled_away(self, attack: Attack, terms: Terms, scales: Mapping[Mode, Scale]) -> bool:
        return not any(scales[mode](value) for mode, value in _feasibilities(attack, terms, _HIGH).items())

    def _rate(self, attack: Attack, mode: Mode, is_retrained: bool) -> tuple[Span, rates.Estimate]:
        plain = self._estimate(attack, mode, Defence.NONE)
        defended = self._defended(attack, mode) if is_retrained and not self._is_paper else None
        if defended is None:
            return _span(plain), plain
        # Papers that test a defence attack harder, but the defence does not help the attacker.
        lesser = min(plain, defended, key=lambda estimate: estimate.success_rate)
        return Span(*map(min, _span(plain), _span(defended))), lesser

    def _multiplier(self, attack: Attack, is_retrained: bool) -> rates.Estimate | None:
        return self._defended(attack, Mode.DIGITAL) if is_retrained and self._is_paper else None

    def _defended(self, attack: Attack, mode: Mode) -> rates.Estimate | None:
        """A prior is no reason to lower a score."""
        if not attack.is_mitigated_by_retraining:
            return None
        estimate = self._estimate(attack, mode, Defence.ADVERSARIAL_TRAINING)
        return None if estimate.is_prior else estimate

    def _on_retraining(self, attack: Attack, mode: Mode) -> str:
        mode = Mode.DIGITAL if self._is_paper else mode
        defended = self._defended(attack, mode)
        if defended is None:
            return f"Retraining changes nothing in {mode} mode: no rate against a retrained model is known."
        source = "your own measurements" if defended.own_rows else f"{defended.n_papers} of the papers"
        found = f"Against retrained models the {mode} rate is {defended.success_rate:.3f}, from {source}"
        if self._is_paper:
            return f"{found}. The score is multiplied by it."
        plain = self._estimate(attack, mode, Defence.NONE)
        prior = " (a prior)" * plain.is_prior
        return f"{found}; otherwise it is {plain.success_rate:.3f}{prior}. The lower one is used."

    def _estimate(self, attack: Attack, mode: Mode, defence: Defence) -> rates.Estimate:
        key = (attack.family, attack.knowledge, attack.feedback, mode, defence)
        if key not in self._estimates:
            answers = self.profile.answers
            traits = {name: answers[name] for name in VOCABULARIES if answers[name] != UNKNOWN}
            question = rates.Question.parse(attack.family, mode=mode, defence=defence, **traits)
            question = replace(question, knowledge=attack.knowledge, feedback=attack.feedback)
            self._estimates[key] = self._ask(question)
        return self._estimates[key]

    def _ask(self, question: rates.Question) -> rates.Estimate:
        found = rates.estimate(self._evidence, question, self._ladder)
        # A defended rate may still be borrowed: what holds back a stronger attacker holds back this one.
        if question.knowledge is Knowledge.MYOPIC and question.defence is Defence.NONE and is_borrowed(found):
            return replace(rates.estimate(rates.Evidence.of([]), question), notes=(_NO_MYOPIC_RATE,))
        return found


def _feasibility(attack: Attack, terms: Terms, end: int) -> float:
    """Eq. 1."""
    return prod([term.span[end] for term in terms.factors(attack)])


def _feasibilities(attack: Attack, terms: Terms, end: int) -> dict[Mode, float]:
    """Eq. 2 and 3."""
    generic = _feasibility(attack, terms, end)
    return {mode: generic * (terms.term(need).span[end] if need else 1) for mode, need in attack.triggers.items()}


def _span(estimate: rates.Estimate) -> Span:
    return Span(estimate.success_rate, estimate.low, estimate.high)
