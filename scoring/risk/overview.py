"""An assessment in brief: a level for each score, and many systems side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

from .model import Profile
from .results import Assessment, Change, Risk

# The least score of each level. 5 is about an even chance of critical harm.
LEVELS = {"high": 5.0, "medium": 2.0, "low": 0.0}


def level_of(score: float) -> str:
    return next(level for level, least in LEVELS.items() if round(score, 2) >= least)


@dataclass(frozen=True, slots=True)
class Standing:
    """One profile among the others."""

    profile: Profile
    risks: tuple[Risk, ...]  # highest first
    best_change: Change | None
    n_open_questions: int

    @property
    def score(self) -> float:
        return self.risks[0].score if self.risks else 0.0

    @property
    def n_risks_by_level(self) -> Mapping[str, int]:
        return {level: sum(level_of(risk.score) == level for risk in self.risks) for level in LEVELS}


@dataclass(frozen=True, slots=True)
class SharedControl:
    advice: str
    changes: tuple[Change, ...]  # one for each profile that lacks it

    @property
    def share(self) -> float:
        """Of the sum of all scores, if every one of them takes it."""
        return sum(change.share for change in self.changes)


@dataclass(frozen=True, slots=True)
class Portfolio:
    systems: tuple[Standing, ...]  # by their highest risk
    controls: tuple[SharedControl, ...]  # greatest cut first


def portfolio(assessment: Assessment) -> Portfolio:
    """The profiles by their highest risk, and the controls by what they do across all of them."""
    systems = [
        Standing(
            profile,
            tuple(risk for risk in assessment.risks if risk.profile is profile),
            next((change for change in assessment.changes if change.profile is profile), None),
            sum(entry.profile is profile for entry in assessment.open_questions),
        )
        for profile in assessment.profiles
    ]
    by_advice: dict[str, list[Change]] = {}
    for change in assessment.changes:
        by_advice.setdefault(change.advice, []).append(change)
    controls = [SharedControl(advice, tuple(changes)) for advice, changes in by_advice.items()]
    return Portfolio(
        tuple(sorted(systems, key=lambda system: -system.score)),
        tuple(sorted(controls, key=lambda control: -control.share)),
    )
