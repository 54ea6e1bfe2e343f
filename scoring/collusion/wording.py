"""Links in plain words, the same for the terminal and the report."""

from collections.abc import Iterable
from typing import NamedTuple

from .annotation import Link, Step
from .guideline import Verdict

_EFFECTS = {
    Verdict.STRENGTHENS: "Strengthens it through {gives}.",
    Verdict.REDUCED: "Strengthens it through {gives}, but less, given what the attacker knows already.",
    Verdict.UNNEEDED: "Adds nothing to what the attacker knows already. It would give {gives}.",
    Verdict.WEAKENS: "Works against it through {gives}.",
}


class Effect(NamedTuple):
    partners: str
    text: str


def name_of(step: Step, beside: Step) -> str:
    """Its threat actor is named only where that is another one."""
    remarks = [f"#{step.rank}" if step.rank else "harmless by itself"]
    remarks += [] if step.profile is beside.profile else [f"by {step.profile.threat_actor}"]
    return f"{step.attack.title} ({', '.join(remarks)})"


def effects(links: Iterable[Link]) -> list[Effect]:
    """Partners with the same effect stand together, and those that help come first."""
    groups: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda link: not link.helps):
        text = _EFFECTS[link.verdict].format(gives=link.gives)
        if link.verdict is not Verdict.UNNEEDED:
            text += " Shown in experiments." if link.is_demonstrated else " A conjecture."
        if link.is_uncertain:
            text += " An unknown answer could lessen it."
        groups.setdefault(text, []).append(name_of(link.first, link.second))
    return [Effect(", ".join(names), text) for text, names in groups.items()]
