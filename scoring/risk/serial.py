"""An assessment as plain values, for JSON."""

from dataclasses import asdict
from typing import Any

from ..rates import Estimate
from .gate import Gate
from .model import Attack
from .overview import level_of, portfolio
from .results import (
    Assessment,
    Change,
    ComparedEffect,
    Explanation,
    MeasuredEffect,
    ModeScore,
    OpenQuestion,
    Risk,
    Term,
    Variant,
)

_DECIMALS = 6


def as_json(assessment: Assessment, gate: Gate | None = None) -> dict[str, Any]:
    votes = [
        vote
        for risk in assessment.risks
        for variant in risk.variants
        for mode in variant.explanation.modes
        for vote in mode.evidence.votes
    ]
    cited = [paper for change in assessment.changes if change.measured for paper in change.measured.papers]
    result = {
        "risks": [_risk(risk, assessment) for risk in assessment.risks],
        "ruled_out": [
            {**_identity(entry.attack), "profile": entry.profile.label, "score": 0.0, "reasons": entry.reasons}
            for entry in assessment.ruled_out
        ],
        "changes": [_change(change) for change in assessment.changes],
        "open_questions": [_open_question(entry) for entry in assessment.open_questions],
        "portfolio": _portfolio(assessment),
        **({"gate": _gate(gate)} if gate else {}),
        "notes": assessment.notes,
        "profiles": [asdict(profile) for profile in assessment.profiles],
        "papers": {vote.paper_id: {"title": vote.title, "year": vote.year} for vote in (*votes, *cited)},
        "provenance": asdict(assessment.provenance),
    }
    return _rounded(result)


def _risk(risk: Risk, assessment: Assessment) -> dict[str, Any]:
    attack = risk.attack
    return {
        "rank": risk.rank,
        **_identity(attack),
        "title": attack.title,
        "profile": risk.profile.label,
        "score": risk.score,
        "level": level_of(risk.score),
        **({"score_before": assessment.score_before(risk)} if assessment.baseline else {}),
        "low": risk.low,
        "high": risk.high,
        "rank_range": risk.rank_range,
        "n_papers": risk.worst.n_papers,
        "uses_prior": risk.worst.uses_prior,
        "summary": attack.summary,
        "mitigations": [asdict(mitigation) for mitigation in attack.mitigations],
        "variants": [_variant(variant) for variant in risk.variants],
    }


def _identity(attack: Attack) -> dict[str, Any]:
    names = ("name", "family", "objective", "source", "atlas_ids", "nist_ids", "owasp_ids")
    return {"attack": attack.id, **{name: getattr(attack, name) for name in names}}


def _variant(variant: Variant) -> dict[str, Any]:
    names = ("score", "low", "high", "n_papers", "n_own_measurements", "uses_prior", "is_rate_borrowed")
    return {
        **_identity(variant.attack),
        **{name: getattr(variant, name) for name in names},
        "explanation": _explanation(variant.explanation),
    }


def _explanation(explanation: Explanation) -> dict[str, Any]:
    names = ("likelihood", "impact", "applicability", "retraining_rate", "notes")
    return {
        "factors": [_term(term) for term in explanation.factors],
        "tries": _term(explanation.tries) if explanation.tries else None,
        "modes": [_mode(mode) for mode in explanation.modes],
        "impacts": [_term(term) for term in explanation.impacts],
        **{name: getattr(explanation, name) for name in names},
    }


def _term(term: Term) -> dict[str, Any]:
    weights = {"weights": [_term(weight) for weight in term.weights]} if term.weights else {}
    return {"question": term.question, "answer": term.answer, **term.span._asdict(), "note": term.note, **weights}


def _mode(mode: ModeScore) -> dict[str, Any]:
    return {
        "mode": mode.mode,
        "trigger": _term(mode.trigger) if mode.trigger else None,
        "feasibility": mode.feasibility,
        "scaled_feasibility": mode.scaled_feasibility,
        "success_rate": mode.success_rate._asdict(),
        "chance": mode.chance,
        "likelihood": mode.likelihood,
        "evidence": _evidence(mode.evidence),
    }


def _evidence(estimate: Estimate) -> dict[str, Any]:
    return {
        **{
            name: getattr(estimate, name)
            for name in ("success_rate", "basis", "is_prior", "n_papers", "match_level", "notes")
        },
        "defence": estimate.question.defence,
        "rates_by_paper": {vote.paper_id: vote.success_rate for vote in estimate.votes},
        "own_measurement_ids": [row["measurement_id"] for row in estimate.own_rows],
    }


def _change(change: Change) -> dict[str, Any]:
    return {
        "profile": change.profile.label,
        **{name: getattr(change, name) for name in ("question", "before", "after", "advice", "cut", "share")},
        "effects": {family: {"before": before, "after": after} for family, (before, after) in change.effects.items()},
        "defence": change.defence,
        "atlas_id": change.atlas_id,
        "measured": _measured(change.measured) if change.measured else None,
    }


def _measured(effect: ComparedEffect | MeasuredEffect) -> dict[str, Any]:
    return effect._asdict() | {"papers": [vote.paper_id for vote in effect.papers]}


def _open_question(entry: OpenQuestion) -> dict[str, Any]:
    names = ("question", "assumed", "answer", "family", "scores", "new_first")
    return {"profile": entry.profile.label, **{name: getattr(entry, name) for name in names}}


def _portfolio(assessment: Assessment) -> dict[str, Any]:
    overview = portfolio(assessment)
    systems = [
        {
            "profile": system.profile.label,
            "score": system.score,
            "level": level_of(system.score),
            "ranks": [risk.rank for risk in system.risks],
            "n_risks_by_level": system.n_risks_by_level,
            "n_open_questions": system.n_open_questions,
        }
        for system in overview.systems
    ]
    controls = [
        {"advice": control.advice, "share": control.share, "profiles": [c.profile.label for c in control.changes]}
        for control in overview.controls
    ]
    return {"systems": systems, "controls": controls}


def _gate(gate: Gate) -> dict[str, Any]:
    return {
        **{name: getattr(gate, name) for name in ("passed", "fail_above", "has_baseline", "edits", "notes")},
        "failures": [{"profile": r.profile.label, "family": r.family, "score": r.score} for r in gate.failures],
        "moves": [asdict(move) for move in gate.moves],
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(value, _DECIMALS) if isinstance(value, float) else value
