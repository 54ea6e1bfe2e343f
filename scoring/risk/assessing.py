"""From profiles and evidence to an assessment."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.home import Home
from ...schemas.spelling import parse_value
from ...schemas.text import counted
from ...schemas.vocabulary import Defence
from ...warehouse import connect
from ..rates import Estimator, Evidence, Filters, load_evidence, open_estimator
from . import catalogue, datafiles
from .defences import votes_on_defence
from .model import UNKNOWN, Attack, Formulas, Profile
from .profiles import checked, completed, read_profiles
from .questionnaire import VOCABULARIES, applies, normalise, parse_answers, questions
from .ranking import best_changes, rank
from .results import Assessment, Provenance, Risk
from .scorer import Scorer
from .success import SuccessRates


def assess(
    *profiles: Profile | str | PathLike[str],
    formulas: str = Formulas.CORRECTED,
    retrain: bool = False,
    overrides: Mapping[str, str] | None = None,
    home: Home | Path | str | None = None,
) -> Assessment:
    """Ranks the risks of one or more profiles, given as files or objects. docs/risk-method.md gives the method.

    `retrain` and `overrides` (answers by question, for every profile) ask what if. Faulty answers raise UsageError.
    """
    if not profiles:
        raise UsageError("give at least one profile")
    chosen, changed = parse_value(Formulas, formulas), parse_answers(overrides or {})
    files = iter(read_profiles([Path(item) for item in profiles if not isinstance(item, Profile)]))
    read = [checked(item) if isinstance(item, Profile) else next(files) for item in profiles]
    with open_evidence({profile.system for profile in read}, home) as (evidence, estimators):
        assessment = assess_with(read, evidence, estimators, formulas=chosen, retrain=retrain, overrides=changed)
    return replace(assessment, identifiers=_identifiers(home))


def _identifiers(home: Home | Path | str | None) -> dict[str, tuple[str | None, str | None]]:
    with connect(home) as db:
        rows = db.execute("SELECT paper_id, doi, arxiv_id FROM papers WHERE role IS NOT NULL").fetchall()
    return {paper_id: (doi, arxiv_id) for paper_id, doi, arxiv_id in rows}


@contextmanager
def open_evidence(
    systems: set[str], home: Home | Path | str | None
) -> Iterator[tuple[dict[str, Evidence], dict[str, Estimator]]]:
    """FRAME's evidence and the default estimator, each by system and with its own results."""
    with open_estimator(home) as estimator:
        db = estimator.db
        evidence = dict.fromkeys(systems, load_evidence(db))
        measured = db.execute("SELECT DISTINCT system FROM own_measurements ORDER BY 1").fetchall()
        for system in systems:
            if alike := [name for (name,) in measured if normalise(name) == normalise(system)]:
                evidence[system] = load_evidence(db, Filters(system=system if system in alike else alike[0]))
        yield evidence, {system: estimator.under(found.filters) for system, found in evidence.items()}


def evidence_checksum(evidence: Mapping[str, Evidence], estimators: Mapping[str, Estimator], formulas: str) -> str:
    groups = [group for pool in next(iter(evidence.values())).pools.values() for group in pool]
    # Sorted, since the warehouse returns rows in no fixed order.
    lines = sorted(repr(group._replace(rates=sorted(group.rates))) for group in groups)
    lines += sorted(repr(row) for found in evidence.values() for row in found.own_rows)
    if formulas != Formulas.PAPER:
        # The default estimator also reads standings, plotted points and its fit.
        lines += sorted({estimator.snapshot for estimator in estimators.values()})
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def assess_with(
    profiles: Sequence[Profile],
    evidence: Mapping[str, Evidence],
    estimators: Mapping[str, Estimator] | None = None,
    *,
    formulas: Formulas = Formulas.CORRECTED,
    retrain: bool = False,
    overrides: Mapping[str, str] | None = None,
    attacks: Sequence[Attack] | None = None,
) -> Assessment:
    """The same with no file. `evidence` and `estimators` are by system, and all answers are option ids."""
    overrides, estimators = dict(overrides or {}), estimators or {}
    is_what_if = retrain or overrides
    baseline = assess_with(profiles, evidence, estimators, formulas=formulas, attacks=attacks) if is_what_if else None
    profiles = [
        replace(profile, answers=completed({**profile.answers, **overrides})) for profile in _labelled(profiles)
    ]
    attacks = catalogue.attacks(formulas) if attacks is None else attacks
    scorers = []
    for profile in profiles:
        success = SuccessRates(evidence[profile.system], profile.answers, formulas, estimators.get(profile.system))
        scorers.append(Scorer(profile, success, attacks, formulas, retrain))
    results = [scorer.results() for scorer in scorers]
    risks, open_questions = rank(scorers, [variants for variants, _ in results])
    provenance = _provenance(evidence, estimators, formulas, retrain, overrides)
    return Assessment(
        tuple(profiles),
        risks,
        tuple(entry for _, ruled_out in results for entry in ruled_out),
        best_changes(scorers, risks),
        provenance,
        tuple(_notes(scorers, evidence, risks, provenance, baseline)),
        baseline,
        open_questions,
    )


def _labelled(profiles: Sequence[Profile]) -> list[Profile]:
    """By the system's name, and by as much more as it takes to tell them apart."""
    systems = Counter(profile.system for profile in profiles)
    labels = [f"{p.system} / {p.threat_actor}" if systems[p.system] > 1 else p.system for p in profiles]
    return [
        replace(profile, label=f"{label} ({number})" if labels.count(label) > 1 else label)
        for number, (profile, label) in enumerate(zip(profiles, labels, strict=True), 1)
    ]


def _provenance(
    evidence: Mapping[str, Evidence],
    estimators: Mapping[str, Estimator],
    formulas: Formulas,
    retrain: bool,
    overrides: Mapping[str, str],
) -> Provenance:
    groups = [group for pool in next(iter(evidence.values())).pools.values() for group in pool]
    return Provenance(
        attackbase_version=version("attackbase"),
        formulas=formulas,
        catalogue_version=datafiles.load("catalogue")["version"],
        catalogue_sha256=datafiles.checksum(),
        editions=dict(datafiles.load("families")["editions"]),
        evidence_sha256=evidence_checksum(evidence, estimators, formulas),
        n_papers=len({group.paper_id for group in groups}),
        is_retrained=retrain,
        overrides=overrides,
    )


def _notes(
    scorers: Sequence[Scorer],
    evidence: Mapping[str, Evidence],
    risks: Sequence[Risk],
    provenance: Provenance,
    baseline: Assessment | None,
) -> Iterator[str]:
    for scorer in scorers:
        profile = scorer.profile
        yield from _on_answers(scorer)
        yield from _on_defences(scorer, risks)
        if unmeasured := _unmeasured_defences(scorer, risks):
            yield f"No effect of {', '.join(unmeasured)} on {profile.label}'s risks is known, so it lowers no score."
        if system := evidence[profile.system].filters.system:
            mine = [risk for risk in risks if risk.profile is profile]
            used = [risk.family for risk in mine if any(variant.n_own_measurements for variant in risk.variants)]
            how = "were preferred to papers" if scorer.formulas is Formulas.PAPER else "update the papers' rates"
            yield (
                f"Your own measurements of {system!r} {how} for variants of {', '.join(used)}."
                if used
                else f"None of your own measurements of {system!r} fits a possible attack, so none was used."
            )
    variants = [variant for risk in risks for variant in risk.variants]
    if any(variant.uses_prior for variant in variants):
        yield "'prior' is not evidence: no paper gives a rate, so 0.5 is assumed, and the range allows for any rate."
    if any(variant.is_rate_borrowed for variant in variants):
        yield "* marks a borrowed rate: no paper is known to have given its attacker the same knowledge of the model."
    if any(risk.worst.n_papers for risk in risks):
        yield "Papers report attacks that worked, so their rates lean high."
    if baseline and [risk.score for risk in baseline.risks] == [risk.score for risk in risks]:
        reason = " Retraining counts only where evasion is known to do worse against it." * provenance.is_retrained
        yield f"The what-if changes no risk's score.{reason}"
    if baseline and (removed := _removed(baseline, risks)):
        yield f"The what-if removes: {'; '.join(removed)}."
    if provenance.formulas is Formulas.PAPER:
        yield "With the paper's formulas scores are relative within one profile, and a safer answer can raise one."


def _on_answers(scorer: Scorer) -> Iterator[str]:
    label, terms = scorer.profile.label, scorer.terms
    used = [q for q in questions().values() if scorer.formulas is not Formulas.PAPER or q.since_format == 1]
    asked = [question.id for question in used if applies(question, terms.answers)]
    unknown = [name for name in asked if terms.answers[name] == UNKNOWN]
    if graded := [name for name in unknown if name not in VOCABULARIES]:
        yield f"Unknown answers widen the ranges of {label}: {', '.join(graded)}."
    if traits := [name for name in unknown if name in VOCABULARIES]:
        yield f"For {label}, papers and attacks for any {' or '.join(traits)} count, since that is unknown."
    if assumed := [f"{name}={terms.assumed[name]}" for name in asked if name in terms.assumed]:
        yield f"Unknown for {label}, and assumed from its other answers: {', '.join(assumed)}."


def _on_defences(scorer: Scorer, risks: Sequence[Risk]) -> Iterator[str]:
    """A defended rate also draws on papers about other defences, so the list's count alone would flatter it."""
    lowered = [
        f"{risk.family} ({counted(len(papers), 'paper')} on that defence or its kind)"
        for risk in risks
        if risk.profile is scorer.profile and scorer.formulas is not Formulas.PAPER and risk.profile.defences
        for estimate in (mode.evidence for mode in risk.worst.explanation.modes[:1])
        if estimate.question.defence is not Defence.NONE and (papers := votes_on_defence(estimate))
    ]
    if lowered:
        yield (
            f"A defence of {scorer.profile.label} lowers {', '.join(lowered)}. An attack made for the defence may "
            "undo that."
        )


def _unmeasured_defences(scorer: Scorer, risks: Sequence[Risk]) -> list[str]:
    profile = scorer.profile
    variants = [variant for risk in risks if risk.profile is profile for variant in risk.variants]
    return [
        name
        for name in profile.defences
        if scorer.formulas is not Formulas.PAPER
        and not any(scorer.success.against(v.attack, m.mode, name) for v in variants for m in v.explanation.modes)
    ]


def _removed(baseline: Assessment, risks: Sequence[Risk]) -> list[str]:
    left = {(risk.profile.label, risk.family) for risk in risks}
    return [
        risk.attack.title + f" in {risk.profile.label}" * (len(baseline.profiles) > 1) + f" (was {risk.score:.2f})"
        for risk in baseline.risks
        if (risk.profile.label, risk.family) not in left
    ]
