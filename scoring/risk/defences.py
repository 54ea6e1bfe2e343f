"""What the warehouse knows of a defence that a profile names, or that the advice proposes."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...schemas.errors import UsageError
from ...schemas.spelling import parse_value
from ...schemas.vocabulary import Defence, DefenceKind, Family, Mode
from ..rates import Estimate, Estimator, Question
from ..rates.answer import Vote
from ..rates.selection import key_of
from .controls import controls, kind_of
from .model import Attack
from .results import Citation, ComparedEffect

_TESTED = """
    SELECT family, defence_name, min(defence_kind) FROM (
        SELECT family, defence_name, defence_kind FROM measurements WHERE defence <> 'none'
        UNION ALL SELECT family, defence_name, defence_kind FROM own_measurements WHERE system = ?
    )
    WHERE defence_name IS NOT NULL GROUP BY ALL ORDER BY ALL
"""
_NAMING = ("defence_name", "defence_kind")


class Defences:
    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator
        self._effects: dict[tuple[Family, Mode, str], ComparedEffect | None] = {}

    @cached_property
    def _tested(self) -> dict[tuple[str, str], str | None]:
        """The kind of each defence that was tested, by family and name."""
        rows = self._estimator.db.execute(_TESTED, [self._estimator.filters.system]).fetchall()
        return {(family, key_of(name)): kind for family, name, kind in rows}

    def question(self, attack: Attack, plain: Question, defence: str) -> Question | None:
        """By its name if that was tested against the family, else by kind. None if it cannot bear on the attack."""
        name, kind = None, None
        with suppress(UsageError):
            kind = parse_value(DefenceKind, defence)
        if kind is None:
            known, stated = self._estimator.names.resolve("defence_name", defence, plain.family)
            if known and (key := (plain.family, key_of(known))) in self._tested:
                name, stated = known, stated or self._tested[key]
            kind = DefenceKind(stated) if stated else kind_of(defence)
        if kind is DefenceKind.ADVERSARIAL_TRAINING:
            defended = replace(plain, defence=Defence.ADVERSARIAL_TRAINING, defence_name=name)
            return defended if attack.is_mitigated_by_retraining else None
        kind = None if kind is DefenceKind.OTHER else kind
        if not (name or kind) or not _bears_on(attack, kind, is_tested=name is not None):
            return None
        # The estimator gives up the feedback and the name together, which would hide the few papers that have the name.
        return replace(plain, defence=Defence.OTHER, defence_name=name, defence_kind=kind, feedback=None)

    def effect(self, family: Family, mode: Mode, kind: str) -> ComparedEffect | None:
        """Of the defence of this kind that the most papers compare with none."""
        if (family, mode, kind) not in self._effects:
            self._effects[family, mode, kind] = self._compared(family, mode, kind)
        return self._effects[family, mode, kind]

    def _compared(self, family: Family, mode: Mode, kind: str) -> ComparedEffect | None:
        # Imported here, since it loads SciPy.
        from ..comparisons.analysis import analyse
        from ..comparisons.arms import Subject

        question = Question(family, mode=mode, defence_kind=DefenceKind(kind))
        ranking = analyse(self._estimator, Subject.DEFENCES, question, any_defence=True).ranking
        # A name that one paper alone uses is often just its table's abbreviation.
        named = [entry for entry in ranking if entry.n_papers > 1 or kind_of(entry.name)]
        if not (entry := max(named, key=lambda entry: entry.n_papers, default=None)):
            return None
        papers = tuple(Citation(paper_id, *self._estimator.citations[paper_id]) for paper_id in entry.paper_ids)
        return ComparedEffect(family, entry.name, entry.effect, entry.low, entry.high, papers)


def votes_on_defence(estimate: Estimate) -> tuple[Vote, ...]:
    """Those of papers that tested the asked defence or its kind. The others only steady the estimate."""
    is_one_kind = estimate.question.defence is Defence.ADVERSARIAL_TRAINING
    batches = (batch for batch in estimate.batches if is_one_kind or set(_NAMING) & set(batch.matched))
    return tuple(vote for batch in batches for vote in batch.votes)


def is_measured_on_defence(estimate: Estimate) -> bool:
    """Whether it rests on own results that say which defence they met."""
    is_one_kind = estimate.question.defence is Defence.ADVERSARIAL_TRAINING
    asked = [column for column in _NAMING if getattr(estimate.question, column)]
    return bool(estimate.own_rows) and all(is_one_kind or any(row[c] for c in asked) for row in estimate.own_rows)


def _bears_on(attack: Attack, kind: DefenceKind | None, *, is_tested: bool) -> bool:
    if kind is DefenceKind.ROBUST_AGGREGATION and all(need.question != "federated_training" for need in attack.needs):
        return False
    advised = [control.families for control in controls() if kind and control.defence == kind]
    return is_tested or not advised or any(attack.rate_family in families for families in advised)
