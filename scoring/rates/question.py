"""What is asked, and which papers may answer."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self

from ...schemas import vocabulary as v
from ...schemas.errors import UsageError
from ...schemas.spelling import parse_value
from ...schemas.text import word_key

if TYPE_CHECKING:
    from ...warehouse.selection import Selection

ATTACKER_TRAITS = ("knowledge", "feedback")
TRAITS = (*ATTACKER_TRAITS, "domain", "task", "data_type", "architecture")
NAMES = ("method", "dataset", "target_model", "defence_name")
AMOUNTS = ("epsilon", "poison_rate")
CONDITIONS = (*NAMES, "application", "defence_kind", "is_targeted", "norm", *AMOUNTS)

_VOCABULARIES: dict[str, type[StrEnum]] = {
    "family": v.Family,
    "knowledge": v.Knowledge,
    "feedback": v.Feedback,
    "domain": v.Domain,
    "task": v.Task,
    "data_type": v.DataType,
    "architecture": v.Architecture,
    "mode": v.Mode,
    "defence": v.Defence,
    "application": v.Application,
    "defence_kind": v.DefenceKind,
    "norm": v.Norm,
    "origin": v.Origin,
    "extractor": v.Extractor,
}
_YEARS = range(1900, 10_000)
_LONGEST_VALUE = 200
_AMOUNT = re.compile(r"(\d*[.,]?\d+(?:e[-+]?\d\d?)?)\s*(?:(%)|/\s*([1-9]\d*))?", re.IGNORECASE)
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True, slots=True)
class Question:
    """Family, mode and defence always match. The rest may be relaxed, and what is None is not asked."""

    family: v.Family
    knowledge: v.Knowledge | None = None
    feedback: v.Feedback | None = None
    domain: v.Domain | None = None
    task: v.Task | None = None
    data_type: v.DataType | None = None
    architecture: v.Architecture | None = None
    mode: v.Mode = v.Mode.DIGITAL
    defence: v.Defence = v.Defence.NONE
    application: v.Application | None = None
    method: str | None = None
    dataset: str | None = None
    target_model: str | None = None
    defence_name: str | None = None
    defence_kind: v.DefenceKind | None = None
    is_targeted: bool | None = None
    norm: v.Norm | None = None
    epsilon: float | None = None
    poison_rate: float | None = None

    @classmethod
    def parse(cls, family: str, **typed: str | float | None) -> Self:
        """From values as people type them."""
        return cls(parse_value(v.Family, family), **_parsed(typed))

    @property
    def traits(self) -> dict[str, str]:
        return {name: value for name in TRAITS if (value := getattr(self, name)) is not None}

    @property
    def conditions(self) -> dict[str, Any]:
        return {name: value for name in CONDITIONS if (value := getattr(self, name)) is not None}

    @property
    def asked(self) -> dict[str, Any]:
        return self.traits | self.conditions


@dataclass(frozen=True, slots=True)
class Filters:
    """Retracted papers are always left out. `system` adds that system's own measurements."""

    since: int | None = None
    listed_venues: bool = False
    origin: v.Origin | None = None
    extractor: v.Extractor | None = None
    system: str | None = None
    until: int | None = None
    within: "Selection | None" = None  # only these measurements answer

    def __post_init__(self) -> None:
        for name, year in (("since", self.since), ("until", self.until)):
            if year is not None and year not in _YEARS:
                raise UsageError(f"{name!r} takes a year of four digits, not {year!r}")
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"'since' ({self.since}) is after 'until' ({self.until})")

    @classmethod
    def parse(
        cls, since: int | None, listed_venues: bool, system: str | None, until: int | None = None, **typed: str | None
    ) -> Self:
        return cls(since, listed_venues, system=system, until=until, **_parsed(typed))

    @property
    def narrows_papers(self) -> bool:
        return any((self.since, self.until, self.listed_venues, self.origin, self.extractor, self.within))


def in_words(column: str, value: Any) -> str:
    """A trait or condition as a heading gives it."""
    if column == "is_targeted":
        return "targeted" if value else "untargeted"
    return f"{column.replace('_', ' ')} {format(value, '.3g') if column in AMOUNTS else value}"


def _parsed(typed: dict[str, Any]) -> dict[str, Any]:
    return {name: _value(name, given) for name, given in typed.items() if given is not None}


def _value(name: str, given: Any) -> Any:
    text = " ".join(str(given).split())
    if name == "norm":
        text = text.replace("ℓ", "l").replace("∞", "inf")
    if name in _VOCABULARIES:
        return parse_value(_VOCABULARIES[name], text)
    if not word_key(text) or len(text) > _LONGEST_VALUE:
        raise UsageError(f"{name!r} needs a value of 1 to {_LONGEST_VALUE} characters, with a letter or digit")
    if name == "is_targeted":
        if text.lower() not in _YES_OR_NO:
            raise UsageError(f"{name!r} takes yes or no, not {text!r}")
        return _YES_OR_NO[text.lower()]
    return _amount(name, text) if name in AMOUNTS else text


def _amount(name: str, text: str) -> float:
    found = _AMOUNT.fullmatch(text)
    value = float(found[1].replace(",", ".")) / (100 if found[2] else int(found[3] or 1)) if found else 0
    if name == "poison_rate" and not 0 < value <= 1:
        raise UsageError(f"'poison_rate' takes a share above 0 and up to 1, such as 0.01 or 1%, not {text!r}")
    if not value:
        raise UsageError(f"{name!r} takes a number above 0, such as 0.03 or 8/255, not {text!r}")
    return value
