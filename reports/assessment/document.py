"""Writes an assessment as one HTML file. The words are in templates/assessment."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...schemas.vocabulary import Family
from ...scoring.advice import Scenario, template_scenarios
from ...scoring.advice.answers import meaning_of
from ...scoring.advice.scenarios import worst_outcome
from ...scoring.collusion import annotate
from ...scoring.collusion.wording import effects, name_of
from ...scoring.rates.answer import Vote
from ...scoring.risk.lookup import changes_for
from ...scoring.risk.model import Profile
from ...scoring.risk.overview import LEVELS, level_of, portfolio
from ...scoring.risk.questionnaire import questions
from ...scoring.risk.results import Assessment, RuledOut
from ...scoring.risk.template import HEADINGS
from ..files import replace_file
from ..links import paper_links
from ..page import page_path, whole_page
from .charts import changes_chart, ranking_chart
from .origin import origin

_MAX_CHANGES = 6


class Exclusions(NamedTuple):
    """One profile's ruled-out attacks."""

    profile: Profile
    n_attacks: int
    families: dict[str, list[str]]  # those with no attack left, by title, with their reasons
    variants: dict[str, list[str]]  # the names of the others, by their first reason


def write_assessment_report(
    assessment: Assessment, path: Path | str, scenarios: Sequence[Scenario] | None = None
) -> Path:
    """Returns the file's absolute path. The scenarios are the templates', unless others are given."""
    path = page_path(path)
    replace_file(path, assessment_page(assessment, scenarios))
    return path


def assessment_page(assessment: Assessment, scenarios: Sequence[Scenario] | None = None) -> str:
    values = template_values(assessment, scenarios)
    return whole_page(
        "assessment/report.html",
        ranking_chart=ranking_chart(assessment) if assessment.risks else None,
        changes_chart=changes_chart(values["changes"]) if values["changes"] else None,
        **values,
    )


def template_values(assessment: Assessment, scenarios: Sequence[Scenario] | None = None) -> dict[str, Any]:
    """All that the templates use but the charts. The web app shows some of the same templates."""
    changes = assessment.changes[:_MAX_CHANGES]
    scenarios = template_scenarios(assessment) if scenarios is None else scenarios
    return {
        "assessment": assessment,
        "has_several": len(assessment.profiles) > 1,
        "what_if": assessment.provenance.what_if,
        "changes": changes,
        "portfolio": portfolio(assessment),
        "levels": LEVELS,
        "level_of": level_of,
        "worst_outcome": worst_outcome,
        "changes_for": changes_for,
        "has_own_results": any(risk.worst.n_own_measurements for risk in assessment.risks),
        "risks_by_family": {(risk.profile.label, risk.family): risk for risk in assessment.risks},
        "scenarios": {scenario.rank: scenario for scenario in scenarios},
        "collusion": annotate(assessment),
        "exclusions": [_exclusions(assessment, profile) for profile in assessment.profiles],
        "origin": origin(assessment),
        "questions": questions(),
        "headings": HEADINGS,
        "meaning_of": meaning_of,
        "effects": effects,
        "name_of": name_of,
        "paper_link": partial(_paper_link, assessment),
        "question_in": _question_in,
    }


def _paper_link(assessment: Assessment, vote: Vote) -> str | None:
    return next(iter(paper_links(vote.title, *assessment.identifiers.get(vote.paper_id, ())).values()), None)


def _exclusions(assessment: Assessment, profile: Profile) -> Exclusions:
    entries = [entry for entry in assessment.ruled_out if entry.profile is profile]
    ranked = {risk.family for risk in assessment.risks if risk.profile is profile}
    whole: dict[Family, list[RuledOut]] = {}
    variants: dict[str, list[str]] = {}
    for entry in entries:
        if entry.attack.family in ranked:
            variants.setdefault(entry.reasons[0], []).append(entry.attack.name)
        else:
            whole.setdefault(entry.attack.family, []).append(entry)
    families = {group[0].attack.title: _reasons(group) for group in whole.values()}
    return Exclusions(profile, len(entries), families, variants)


def _question_in(reason: str) -> str:
    """The text of the question that a reason names by id, since the reader may not know the ids."""
    return next((questions()[word].text for word in re.findall(r"\w+", reason) if word in questions()), "")


def _reasons(entries: Sequence[RuledOut]) -> list[str]:
    """The reasons that all entries share, or else each entry's first."""
    shared = [reason for reason in entries[0].reasons if all(reason in entry.reasons for entry in entries)]
    return shared or [f"{entry.attack.name}: {entry.reasons[0]}" for entry in entries]
