"""How each top risk could play out, in the system's own terms."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from ...schemas.home import Home
from ...schemas.settings import Settings
from ...schemas.vocabulary import Mode
from ..collusion.annotation import TOP_RISKS
from ..risk.model import UNKNOWN, Profile
from ..risk.questionnaire import VOCABULARIES, questions
from ..risk.results import Assessment, Risk, Term
from .answers import meaning_of
from .consulting import Consultant, OnCost, check_texts

_LONGEST_TEXT = 2000


@dataclass(frozen=True, slots=True)
class Scenario:
    rank: int
    text: str
    llm_model: str | None = None  # None for one from a template
    prompt_version: str | None = None

    @property
    def credit(self) -> str:
        return f"written by the LLM {self.llm_model}, unchecked" if self.llm_model else "from a template"


def template_scenarios(assessment: Assessment, top: int = TOP_RISKS) -> tuple[Scenario, ...]:
    """A scenario for each top risk, filled in from fixed phrases. Nothing is sent anywhere."""
    return tuple(Scenario(risk.rank, _story(risk)) for risk in assessment.risks[:top])


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("scenarios.toml").read_text(encoding="utf-8"))


def _story(risk: Risk) -> str:
    phrases, attack, profile, explanation = _phrases(), risk.attack, risk.profile, risk.worst.explanation
    modes = {mode.mode for mode in explanation.modes}
    acts = phrases["acts"]["in_training" if attack.is_training_time else "in_use"]
    # A family's phrase would not fit an attack that works in a way of its own.
    is_special = attack.route == "plain" or attack.id.startswith("gradient_leak")
    parts = [phrases["opening"], attack.summary if is_special else acts[attack.family]]
    if Mode.PHYSICAL in modes:
        parts.append(phrases["physical" if Mode.DIGITAL in modes else "only_physical"])
    if not is_special:
        parts.append(phrases["routes"][attack.route])
    access = [*explanation.factors, *(mode.trigger for mode in explanation.modes if mode.trigger)]
    if not all(term.span.low for term in access):
        parts.append(phrases["assumed"])
    for term in explanation.impacts:
        if term.span.value:
            is_rated = profile.answers.get(term.question, UNKNOWN) != UNKNOWN
            rating = phrases["rating" if is_rated else "no_rating" if term.answer == UNKNOWN else "assumed_rating"]
            parts += [
                phrases["outcomes"][term.question],
                rating.format(answer=term.answer, meaning=meaning_of(term.question, term.answer)),
            ]
    return _filled(" ".join(parts), profile)


def worst_outcome(risk: Risk) -> str:
    """The harm that adds most to its score, as a sentence."""
    term = max(risk.worst.explanation.impacts, key=lambda term: term.span.value)
    return _filled(_phrases()["outcomes"][term.question], risk.profile)


def _filled(text: str, profile: Profile) -> str:
    return text.format(
        system=profile.system,
        actor=profile.threat_actor,
        inputs=_phrases()["inputs"][profile.answers["data_type"]],
        error=_phrases()["errors"][profile.answers["task"]],
    )


class Told(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rank: int
    text: str


class Scenarios(BaseModel):
    model_config = ConfigDict(extra="forbid")

    scenarios: list[Told]


def llm_scenarios(
    assessment: Assessment,
    settings: Settings | None = None,
    top: int = TOP_RISKS,
    *,
    home: Home | Path | str | None = None,
    on_cost: OnCost | None = None,
) -> tuple[Scenario, ...]:
    """Sends the top risks, with the answers behind them, to the LLM. A failure raises AttackbaseError."""
    risks = assessment.risks[:top]
    if not risks:
        return ()

    def check(reply: Scenarios) -> None:
        check_texts([(told.rank, told.text) for told in reply.scenarios], [r.rank for r in risks], _LONGEST_TEXT)

    reply, author = Consultant(settings, home, on_cost).consult(
        "scenarios", [_facts(risk) for risk in risks], Scenarios, check
    )
    texts = {told.rank: " ".join(told.text.split()) for told in reply.scenarios}
    return tuple(Scenario(risk.rank, texts[risk.rank], *author) for risk in risks)


def _facts(risk: Risk) -> dict[str, Any]:
    profile, explanation = risk.profile, risk.worst.explanation
    triggers = [mode.trigger for mode in explanation.modes if mode.trigger]
    return {
        "rank": risk.rank,
        "system": profile.system,
        "description": profile.description,
        **{name: profile.answers[name] for name in VOCABULARIES},
        "threat_actor": profile.threat_actor,
        "attack": f"{risk.attack.name}. {risk.attack.summary}",
        "access": _answers([*triggers, *explanation.factors]),
        "harm": _answers(explanation.impacts),
    }


def _answers(terms: Iterable[Term]) -> dict[str, str]:
    return {
        questions()[term.question].text: f"{term.answer}: {meaning_of(term.question, term.answer)}" for term in terms
    }
