"""Checks an assessment against a limit and an earlier result, and says what moved each score."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ...schemas.errors import UsageError
from ...schemas.home import Home
from ...schemas.tabular import UnreadableFileError, read_text
from ...schemas.vocabulary import Family, Mode
from ..rates import Estimator, Evidence
from .arithmetic import TOP_SCORE
from .assessing import evidence_checksum, open_evidence
from .catalogue import attacks
from .model import UNKNOWN, Attack, Profile
from .profiles import checked
from .questionnaire import normalise
from .results import Assessment, Provenance, Risk, Span
from .scorer import Scorer
from .success import Rate, SuccessRates

_MAX_MB = 200
_DECIMALS = 2  # scores are compared as they are printed
_TOLERANCE = 0.05  # so that one more paper does not fail a build


@dataclass(frozen=True, slots=True)
class Move:
    """One risk's score in the baseline and now. A risk that is not listed has 0."""

    profile: str  # its label
    family: Family
    before: float
    after: float
    causes: Mapping[str, float]  # points by 'profile', 'evidence' and 'program', which add up to the difference


@dataclass(frozen=True, slots=True)
class Gate:
    failures: tuple[Risk, ...]
    fail_above: float | None
    has_baseline: bool
    moves: tuple[Move, ...]  # greatest rise first
    edits: Mapping[str, Mapping[str, tuple[str, str]]]  # by a profile's label: each changed answer, then and now
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.failures


class Recorded(NamedTuple):
    """One profile in an earlier result."""

    profile: Profile
    scores: dict[Family, float]
    rates: dict[tuple[str, str], float]  # by attack and mode


class Baseline(NamedTuple):
    records: list[Recorded]
    program: tuple[str, str, str]  # its version, formulas and catalogue
    evidence_sha256: str
    is_retrained: bool


def check_gate(
    assessment: Assessment,
    *,
    fail_above: float | None = None,
    baseline: Baseline | Mapping[str, Any] | str | PathLike[str] | None = None,
    home: Home | Path | str | None = None,
) -> Gate:
    """A risk fails if it is above `fail_above`, or rose since `baseline`; given both, only if it did both.

    `baseline` is what `assess --json` printed, as a file or parsed. `home` is the one that the assessment used.
    """
    check_limit(fail_above)
    if fail_above is None and baseline is None:
        raise UsageError("give fail_above, a baseline or both")
    failures = [risk for risk in assessment.risks if fail_above is None or round(risk.score, _DECIMALS) > fail_above]
    if baseline is None:
        return Gate(tuple(failures), fail_above, False, (), {}, ())
    old = baseline if isinstance(baseline, Baseline) else read_baseline(baseline)
    pairs, left = _pair(assessment.profiles, old.records)
    made, moves = assessment.provenance, []
    with open_evidence({profile.system for profile in assessment.profiles}, home) as (evidence, estimators):
        is_same = old.evidence_sha256 == evidence_checksum(evidence, estimators, old.program[1])
        for now, then in pairs:
            sources = evidence[now.system], estimators[now.system]
            steps = _steps(then, old, made, *sources, is_same_evidence=is_same) if then else [{}, {}, {}]
            moves += _moves(assessment, now, steps)
    risen = {(move.profile, move.family) for move in moves if move.after - move.before > _TOLERANCE}
    notes = [f"{now.label} is not in the baseline, so all its risks are new." for now, then in pairs if then is None]
    notes += [f"{record.profile.label} is only in the baseline." for record in left]
    return Gate(
        tuple(risk for risk in failures if (risk.profile.label, risk.family) in risen),
        fail_above,
        True,
        tuple(sorted(moves, key=lambda move: move.before - move.after)),
        {now.label: edits for now, then in pairs if then and (edits := _edits(then.profile, now))},
        tuple(notes),
    )


def check_limit(fail_above: float | None) -> None:
    if fail_above is not None and not 0 <= fail_above <= TOP_SCORE:
        raise UsageError(f"the limit is a score from 0 to {TOP_SCORE}, not {fail_above:g}")


def read_baseline(source: Mapping[str, Any] | str | PathLike[str]) -> Baseline:
    name = "the baseline" if isinstance(source, Mapping) else str(source)
    try:
        data = source if isinstance(source, Mapping) else json.loads(read_text(Path(source), _MAX_MB))
        made = data["provenance"]
        return Baseline(
            [_recorded(profile, data["risks"]) for profile in data["profiles"]],
            (made["attackbase_version"], made["formulas"], made["catalogue_sha256"]),
            made["evidence_sha256"],
            made["is_retrained"],
        )
    except (UnreadableFileError, UsageError) as error:
        raise UsageError(f"{name} cannot be used: {str(error).removesuffix(': split it')}") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise UsageError(f"{name} is not what 'attackbase assess --json' prints") from error


def _recorded(entry: Mapping[str, Any], risks: list[Any]) -> Recorded:
    system, actor, label = (str(entry[key]) for key in ("system", "threat_actor", "label"))
    profile = checked(Profile(system, actor, entry["answers"], label=label, defences=entry.get("defences", ())))
    own = [risk for risk in risks if risk["profile"] == label]
    rates = {
        (variant["attack"], mode["mode"]): _within(mode["success_rate"]["value"], 1)
        for risk in own
        for variant in risk["variants"]
        for mode in variant["explanation"]["modes"]
    }
    return Recorded(profile, {Family(risk["family"]): _within(risk["score"], TOP_SCORE) for risk in own}, rates)


def _within(number: float, top: float) -> float:
    # A NaN would pass every comparison, and so the gate.
    if not 0 <= number <= top:
        raise ValueError(number)
    return number


def _pair(
    profiles: Collection[Profile], records: list[Recorded]
) -> tuple[list[tuple[Profile, Recorded | None]], list[Recorded]]:
    """By system and attacker, and then by system alone. Also returns the records that are left."""
    left, found = list(records), {}
    for keys in (("system", "threat_actor"), ("system",)):
        for profile in profiles:
            alike = (
                r for r in left if all(normalise(getattr(r.profile, k)) == normalise(getattr(profile, k)) for k in keys)
            )
            if profile.label not in found and (record := next(alike, None)):
                found[profile.label] = record
                left.remove(record)
    return [(profile, found.get(profile.label)) for profile in profiles], left


def _edits(then: Profile, now: Profile) -> dict[str, tuple[str, str]]:
    old, new = ({**profile.answers, "defences": ", ".join(profile.defences) or "none"} for profile in (then, now))
    pairs = {name: (old.get(name, UNKNOWN), new.get(name, UNKNOWN)) for name in new | old}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _moves(assessment: Assessment, profile: Profile, steps: list[dict[Family, float]]) -> Iterator[Move]:
    """Goes from the baseline to today in three steps: today's program, then today's evidence, then today's profile."""
    now = {risk.family: risk.score for risk in assessment.risks if risk.profile is profile}
    for family in Family:
        before, by_program, by_evidence, after = (step.get(family, 0.0) for step in (*steps, now))
        parts = {"profile": after - by_evidence, "evidence": by_evidence - by_program, "program": by_program - before}
        if causes := {cause: points for cause, points in parts.items() if round(points, _DECIMALS)}:
            yield Move(profile.label, family, before, after, causes)


def _steps(
    record: Recorded,
    old: Baseline,
    made: Provenance,
    evidence: Evidence,
    estimator: Estimator,
    *,
    is_same_evidence: bool,
) -> list[dict[Family, float]]:
    def scores(success: SuccessRates) -> dict[Family, float]:
        scorer = Scorer(record.profile, success, attacks(made.formulas), made.formulas, old.is_retrained)
        return scorer.family_scores({})

    by_evidence = scores(SuccessRates(evidence, record.profile.answers, made.formulas, estimator))
    if is_same_evidence:
        by_program = by_evidence
    elif old.program == (made.attackbase_version, made.formulas, made.catalogue_sha256):
        by_program = record.scores
    else:
        by_program = scores(_RecordedRates(record, evidence, estimator, made))
    return [record.scores, by_program, by_evidence]


class _RecordedRates(SuccessRates):
    """The baseline's rates, and today's for an attack that it did not score."""

    def __init__(self, record: Recorded, evidence: Evidence, estimator: Estimator, made: Provenance) -> None:
        super().__init__(evidence, record.profile.answers, made.formulas, estimator)
        self._recorded = record.rates

    def of(self, attack: Attack, mode: Mode, defences: Collection[str] = ()) -> Rate:
        today = super().of(attack, mode, defences)
        if (attack.id, mode) not in self._recorded:
            return today
        rate = self._recorded[attack.id, mode]
        return Rate(Span(rate, rate, rate), today.estimate)
