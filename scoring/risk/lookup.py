"""Finds what a user means by a rank, family or attack, and what would lower a risk."""

from collections.abc import Sequence

from ...schemas.errors import UsageError
from ...schemas.spelling import parse_value
from ...schemas.text import counted
from ...schemas.vocabulary import Family
from .catalogue import attacks
from .model import Profile
from .questionnaire import echo, hint, normalise
from .results import Assessment, Change, Risk


def find_attacks(assessment: Assessment, typed: str) -> tuple[set[str], Sequence[Profile]]:
    """The ids of the attacks that are meant, and in which profiles."""
    key, profiles = normalise(typed), assessment.profiles
    known = attacks(assessment.provenance.formulas)
    if named := {attack.id for attack in known if key in (attack.id, normalise(attack.name))}:
        return named, profiles
    if key.isdecimal():
        risk = next((risk for risk in assessment.risks if str(risk.rank) == key), None)
        if risk is None:
            raise UsageError(f"there is no rank {echo(typed)}: the list has {counted(len(assessment.risks), 'risk')}")
        family, profiles = risk.family, [risk.profile]
    else:
        titles = {normalise(attack.title): attack.family for attack in known}
        try:
            family = titles.get(key) or parse_value(Family, typed)
        except UsageError:
            nearest = hint(typed, [*map(str, Family), *(attack.id for attack in known)])
            raise UsageError(f"{echo(typed)} is no rank, family or attack.{nearest} --all lists the attacks") from None
    return {attack.id for attack in known if attack.family is family}, profiles


def changes_for(assessment: Assessment, risk: Risk) -> list[tuple[float, Change]]:
    """The single changes that lower this risk's score, each with its cut, the greatest first."""
    cuts = [
        (change.effects[risk.family][0] - change.effects[risk.family][1], change)
        for change in assessment.changes
        if change.profile is risk.profile and risk.family in change.effects
    ]
    return sorted((pair for pair in cuts if pair[0] > 0), key=lambda pair: -pair[0])
