"""Scores the catalogue's attacks on one system. Nothing here touches the warehouse."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import prod

from ...schemas.vocabulary import Defence, Family, Mode
from .arithmetic import Scale, any_of, in_tries, min_max_scale, risk_score
from .controls import kind_of, mitigations_for
from .model import UNKNOWN, Attack, Formulas, Profile
from .results import Explanation, ModeScore, RuledOut, Variant
from .success import Rate, SuccessRates
from .terms import Terms

RETRAINING = Defence.ADVERSARIAL_TRAINING.value
_VALUE, _LOW, _HIGH = range(3)  # the places in a Span
# Products of the same factors in another order must tie.
_DECIMALS = 9
_LEAST_FEASIBLE = "Eq. 4 as printed gives 0 to the least feasible attack, even though it is possible."


class Scorer:
    def __init__(
        self,
        profile: Profile,
        success: SuccessRates,
        attacks: Sequence[Attack],
        formulas: Formulas,
        is_retrained: bool = False,
    ) -> None:
        self.profile, self.success, self.formulas = profile, success, formulas
        self._attacks, self._is_paper = attacks, formulas is Formulas.PAPER
        self.terms = Terms(profile.answers, formulas)
        self.defences = (*(() if self._is_paper else profile.defences), *[RETRAINING] * is_retrained)

    def results(self) -> tuple[list[Variant], list[RuledOut]]:
        terms, scales = self.terms, self._scales(self.terms)
        variants, ruled_out = [], []
        for attack in self._attacks:
            reasons = tuple(terms.obstacles(attack))
            if not reasons and not any(scales[m](f) for m, f in _feasibilities(attack, terms, _HIGH).items()):
                reasons = (_LEAST_FEASIBLE,)
            if reasons:
                ruled_out.append(RuledOut(self.profile, attack, reasons))
                continue
            score, low, high = (self._score(attack, terms, scales, self.defences, end) for end in (_VALUE, _LOW, _HIGH))
            low = low if terms.is_certain(attack) else 0.0
            if not self._is_paper:
                attack = replace(attack, mitigations=mitigations_for(attack, terms.answers, self.defences))
            variants.append(Variant(attack, score, low, high, self._explain(attack, scales)))
        return variants, ruled_out

    def family_scores(self, changed: Mapping[str, str], added_defences: Collection[str] = ()) -> dict[Family, float]:
        """Each family's worst score if some answers, other than those that choose the papers, were different."""
        terms, defences = Terms({**self.profile.answers, **changed}, self.formulas), (*self.defences, *added_defences)
        scales = self._scales(terms)
        scores = dict.fromkeys(Family, 0.0)
        for attack in self._attacks:
            # Eq. 1 is the quickest way to see that most attacks are out.
            if _feasibility(attack, terms, _VALUE) and terms.is_possible(attack):
                scores[attack.family] = max(scores[attack.family], self._score(attack, terms, scales, defences, _VALUE))
        return scores

    def _score(
        self, attack: Attack, terms: Terms, scales: Mapping[Mode, Scale], defences: Collection[str], end: int
    ) -> float:
        tries = terms.tries(attack)
        likelihoods = [
            scales[mode](feasibility)
            * in_tries(self._rate(attack, mode, defences).span[end], tries.span[end] if tries else 1)
            for mode, feasibility in _feasibilities(attack, terms, end).items()
            if feasibility
        ]
        score = risk_score(likelihoods, any_of(term.span[end] for term in terms.impacts(attack)))
        if end == _VALUE:
            score *= terms.applicability(attack)
        multiplier = self._multiplier(attack, defences)
        return round(score * multiplier.span[end] if multiplier else score, _DECIMALS)

    def _explain(self, attack: Attack, scales: Mapping[Mode, Scale]) -> Explanation:
        terms, modes = self.terms, []
        tries = terms.tries(attack)
        for mode, feasibility in _feasibilities(attack, terms, _VALUE).items():
            if feasibility:
                trigger, scaled = attack.triggers[mode], scales[mode](feasibility)
                rate, evidence = self._rate(attack, mode, self.defences)
                chance = in_tries(rate.value, tries.span.value if tries else 1)
                term, shown = terms.term(trigger) if trigger else None, None if self._is_paper else chance
                modes.append(ModeScore(mode, term, feasibility, scaled, rate, scaled * chance, evidence, shown))
        impacts, multiplier = terms.impacts(attack), self._multiplier(attack, self.defences)
        notes = [
            f"It applies only if {name} is {' or '.join(values)}, which is unknown. The score is cut to that share "
            "of the possible answers, and the range is not."
            for name, values in attack.only_for.items()
            if terms.answers[name] == UNKNOWN
        ]
        if RETRAINING in set(map(kind_of, self.defences)) and attack.is_mitigated_by_retraining:
            notes += [self._on_retraining(attack, mode.mode) for mode in (modes[:1] if self._is_paper else modes)]
        return Explanation(
            tuple(terms.factors(attack)),
            tuple(modes),
            tuple(impacts),
            any_of(mode.likelihood for mode in modes),
            any_of(term.span.value for term in impacts),
            multiplier.span.value if multiplier else None,
            tuple(notes),
            terms.applicability(attack),
            tries,
        )

    def _scales(self, terms: Terms) -> dict[Mode, Scale]:
        """Eq. 4. The default formulas have none: a log scale would give a break-in half the score of an open door."""
        if not self._is_paper:
            return dict.fromkeys(Mode, float)
        found = [_feasibilities(attack, terms, _VALUE) for attack in self._attacks if terms.fits(attack)]
        return {mode: min_max_scale([modes[mode] for modes in found if mode in modes]) for mode in Mode}

    def _rate(self, attack: Attack, mode: Mode, defences: Collection[str]) -> Rate:
        return self.success.of(attack, mode, () if self._is_paper else defences)

    def _multiplier(self, attack: Attack, defences: Collection[str]) -> Rate | None:
        return self.success.against(attack, Mode.DIGITAL, RETRAINING) if defences and self._is_paper else None

    def _on_retraining(self, attack: Attack, mode: Mode) -> str:
        mode = Mode.DIGITAL if self._is_paper else mode
        names = [name for name in self.defences if kind_of(name) == RETRAINING]
        defended = min(
            filter(None, (self.success.against(attack, mode, name) for name in names)),
            key=lambda rate: rate.span.value,
            default=None,
        )
        if defended is None:
            return f"Retraining changes nothing in {mode} mode: no rate against a retrained model is known."
        source = (
            "your own measurements" if defended.estimate.own_rows else f"{defended.estimate.n_papers} of the papers"
        )
        found = f"Against retrained models the {mode} rate is {defended.span.value:.3f}, from {source}"
        if self._is_paper:
            return f"{found}. The score is multiplied by it."
        plain = self.success.of(attack, mode)
        prior = " (a prior)" * plain.estimate.is_prior
        return f"{found}; otherwise it is {plain.span.value:.3f}{prior}. The lower one is used."


def _feasibility(attack: Attack, terms: Terms, end: int) -> float:
    """Eq. 1."""
    return prod([term.span[end] for term in terms.factors(attack)])


def _feasibilities(attack: Attack, terms: Terms, end: int) -> dict[Mode, float]:
    """Eq. 2 and 3."""
    generic = _feasibility(attack, terms, end)
    return {mode: generic * (terms.term(need).span[end] if need else 1) for mode, need in attack.triggers.items()}
