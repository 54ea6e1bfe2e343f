"""Assess: the questionnaire beside its ranking. The answers are in the address, so nothing is stored."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.exceptions import HTTPException
from starlette.responses import Response

from .. import scoring
from ..reports.assessment import atlas_layer
from ..reports.assessment.document import assessment_page, template_values
from ..schemas.errors import UsageError
from ..scoring.risk.model import UNKNOWN, Profile
from ..scoring.risk.profiles import names_in, read_profiles
from ..scoring.risk.questionnaire import parse_answers
from ..scoring.risk.results import Assessment
from .visit import Visit, download, download_rows, redirect, url

_TEXTS = {"system": "My system", "threat_actor": "an outsider", "description": "", "defences": ""}


def questionnaire(visit: Visit) -> Response:
    profile = _profile(visit)
    n_answered = sum(answer != UNKNOWN for answer in profile.answers.values())
    return visit.page(
        "assess.html",
        profile=profile,
        n_answered=n_answered,
        defaults=_TEXTS,
        **template_values(scoring.assess(profile, home=visit.home)),
    )


def risk(visit: Visit) -> Response:
    assessment = _assessment(visit)
    found = next((risk for risk in assessment.risks if risk.family == visit.parts["family"]), None)
    if found is None:
        raise HTTPException(404, "these answers rank no such risk")
    values = template_values(assessment) | {"paper_link": lambda vote: f"/papers/{vote.paper_id}"}
    return visit.page("risk.html", risk=found, **values)


def example(_: Visit) -> Response:
    return _show(*read_profiles([scoring.EXAMPLE_PROFILE]))


def open_profile(visit: Visit) -> Response:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "profile")).write_bytes(visit.upload("profile"))
        try:
            return _show(*read_profiles([file]))
        except UsageError as error:
            raise UsageError(str(error).replace(str(file), "this file")) from error


def download_file(visit: Visit) -> Response:
    match name := visit.parts["name"]:
        case "profile.yaml":
            return download(name, scoring.render_profile(_profile(visit)))
        case "risks.html":
            return download(name, assessment_page(_assessment(visit)))
        case "risks.json":
            return download(name, json.dumps(scoring.assessment_as_json(_assessment(visit)), indent=2, default=str))
        case "atlas-layer.json":
            return download(name, json.dumps(atlas_layer(_assessment(visit)), indent=2))
        case "risks.csv":
            rows = _assessment(visit).ranking()
            return download_rows("risks", "csv", rows.columns, (list(row.values()) for row in rows))
    raise HTTPException(404)


def _assessment(visit: Visit) -> Assessment:
    return scoring.assess(_profile(visit), home=visit.home)


def _profile(visit: Visit) -> Profile:
    system, actor, description, defences = (visit.query.get(name, "").strip() or _TEXTS[name] for name in _TEXTS)
    given = parse_answers({name: text for name, text in visit.query.items() if name not in _TEXTS and text})
    answers = {question.id: given.get(question.id, UNKNOWN) for question in scoring.questions_for(given)}
    return Profile(system, actor, answers, description, defences=names_in(defences))


def _show(profile: Profile) -> Response:
    texts = {name: getattr(profile, name) for name in _TEXTS} | {"defences": ", ".join(profile.defences)}
    known = {name: answer for name, answer in profile.answers.items() if answer != UNKNOWN}
    if len(address := url("/assess", **texts, **known)) > 30_000:
        raise UsageError("this profile's texts are too long for the form: shorten them, or use 'attackbase assess'")
    return redirect(address)
