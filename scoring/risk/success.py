"""The one place where the risk model asks how often an attack works."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from ...schemas.vocabulary import Defence, Knowledge, Mode
from .. import rates
from ..rates.levels import default_ladder
from .controls import kind_of
from .defences import Defences, is_measured_on_defence, votes_on_defence
from .model import UNKNOWN, Attack, Formulas
from .questionnaire import VOCABULARIES
from .results import ComparedEffect, MeasuredEffect, Span, is_borrowed

_NO_MYOPIC_RATE = (
    "No paper in the warehouse gives a myopic attacker's rate, and those of attackers who know more would overstate "
    "it. This is a prior, not evidence. 'attackbase measure --myopic' measures it on your model."
)
_NOT_MEASURED = "Papers on this family measure other attacks than this one. This is a prior, not evidence."


class Rate(NamedTuple):
    """The success rate of one try, as it is used, and the estimate that it comes from."""

    span: Span
    estimate: rates.Estimate


class SuccessRates:
    """A rate depends on the attack, the four characteristics and the defences alone, so no safer answer raises one."""

    def __init__(
        self,
        evidence: rates.Evidence,
        answers: Mapping[str, str],
        formulas: Formulas,
        estimator: rates.Estimator | None = None,
    ) -> None:
        """FRAME's method answers from `evidence` for the paper's formulas, and where there is no `estimator`."""
        is_paper = formulas is Formulas.PAPER
        self._evidence, self._estimator = evidence, None if is_paper else estimator
        self._defences = Defences(self._estimator) if self._estimator else None
        self._traits = {name: answers[name] for name in VOCABULARIES if answers[name] != UNKNOWN}
        # In the paper one exact match is enough to stand alone.
        self._ladder = replace(default_ladder(), enough_papers=1) if is_paper else default_ladder()
        self._estimates: dict[rates.Question, rates.Estimate] = {}
        self._plain: dict[tuple[str, Mode], Rate] = {}
        self._defended: dict[tuple[str, Mode, str], Rate | None] = {}

    def of(self, attack: Attack, mode: Mode, defences: Collection[str] = ()) -> Rate:
        """Against the strongest of the defences. Their effects are not added up."""
        found = [self._undefended(attack, mode)]
        found += filter(None, (self.against(attack, mode, defence) for defence in defences))
        if len(found) == 1:
            return found[0]
        # Papers that test a defence attack harder, but the defence does not help the attacker.
        lowest = min(found, key=lambda rate: rate.span.value)
        return Rate(Span(*map(min, *(rate.span for rate in found))), lowest.estimate)

    def against(self, attack: Attack, mode: Mode, defence: str) -> Rate | None:
        """None if nothing is known of this defence against this attack. A prior is no reason to lower a score."""
        key = (attack.id, mode, defence)
        if key not in self._defended:
            estimate = self._defended_estimate(attack, mode, defence) if attack.rate_family else None
            self._defended[key] = _as_rate(attack, estimate) if estimate else None
        return self._defended[key]

    def effect(self, attack: Attack, mode: Mode, defence: str) -> ComparedEffect | MeasuredEffect | None:
        """From tables that compare such a defence with none, or else from the two estimates."""
        family = attack.rate_family or attack.family
        if self._defences and (compared := self._defences.effect(family, mode, defence)):
            return compared
        plain, defended = self.of(attack, mode).estimate, self.against(attack, mode, defence)
        if defended is None or not plain.n_papers or not (papers := votes_on_defence(defended.estimate)):
            return None
        before, after = plain.success_rate, defended.estimate.success_rate
        return MeasuredEffect(attack.family, before, after, papers) if after < before else None

    def _undefended(self, attack: Attack, mode: Mode) -> Rate:
        if (attack.id, mode) not in self._plain:
            question = self._question(attack, mode)
            estimate = self._ask(question) if attack.rate_family else _prior(question, _NOT_MEASURED)
            # A defended rate may still be borrowed: what holds back a stronger attacker holds back this one.
            if question.knowledge is Knowledge.MYOPIC and is_borrowed(estimate):
                estimate = _prior(question, _NO_MYOPIC_RATE)
            self._plain[attack.id, mode] = _as_rate(attack, estimate)
        return self._plain[attack.id, mode]

    def _defended_estimate(self, attack: Attack, mode: Mode, defence: str) -> rates.Estimate | None:
        plain, question = self._question(attack, mode), None
        if self._defences:
            question = self._defences.question(attack, plain, defence)
        elif kind_of(defence) == Defence.ADVERSARIAL_TRAINING and attack.is_mitigated_by_retraining:
            question = replace(plain, defence=Defence.ADVERSARIAL_TRAINING)
        if question is None:
            return None
        estimate = self._ask(question)
        if is_measured_on_defence(estimate):
            return estimate
        # A scan of a deployed system has met its filters already, whether or not the file names them.
        if question.defence is Defence.OTHER and self._undefended(attack, mode).estimate.own_rows:
            return None
        estimate = estimate.literature or estimate
        return estimate if votes_on_defence(estimate) else None

    def _question(self, attack: Attack, mode: Mode) -> rates.Question:
        question = rates.Question.parse(attack.rate_family or attack.family, **self._traits)
        return replace(question, mode=mode, knowledge=attack.knowledge, feedback=attack.feedback)

    def _ask(self, question: rates.Question) -> rates.Estimate:
        if question not in self._estimates:
            self._estimates[question] = (
                self._estimator.estimate(question)
                if self._estimator
                else rates.estimate(self._evidence, question, self._ladder)
            )
        return self._estimates[question]


def _as_rate(attack: Attack, estimate: rates.Estimate) -> Rate:
    rate, family = estimate.success_rate, estimate.question.family
    if family is not attack.family:
        note = f"This attack works as {family} does, so it takes that family's rate."
        estimate = replace(estimate, notes=(note, *estimate.notes))
    return Rate(Span(rate, estimate.low, estimate.high), estimate)


def _prior(question: rates.Question, note: str) -> rates.Estimate:
    return replace(rates.estimate(rates.Evidence.of([]), question), notes=(note,))
