"""What is asked, and which papers may answer."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from ...schemas import vocabulary as v
from ...schemas.errors import UsageError
from ...schemas.spelling import parse_value

ATTACKER_TRAITS = ("knowledge", "feedback")
TRAITS = (*ATTACKER_TRAITS, "domain", "task", "data_type", "architecture")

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
    "origin": v.Origin,
    "extractor": v.Extractor,
}
_YEARS = range(1900, 10_000)


@dataclass(frozen=True, slots=True)
class Question:
    """Family, mode and defence always match. The traits may be relaxed, and one that is None is not asked."""

    family: v.Family
    knowledge: v.Knowledge | None = None
    feedback: v.Feedback | None = None
    domain: v.Domain | None = None
    task: v.Task | None = None
    data_type: v.DataType | None = None
    architecture: v.Architecture | None = None
    mode: v.Mode = v.Mode.DIGITAL
    defence: v.Defence = v.Defence.NONE

    @classmethod
    def parse(cls, family: str, **typed: str | None) -> Self:
        """From values as people type them."""
        return cls(parse_value(v.Family, family), **_parsed(typed))

    @property
    def traits(self) -> dict[str, str]:
        return {name: value for name in TRAITS if (value := getattr(self, name)) is not None}


@dataclass(frozen=True, slots=True)
class Filters:
    """Retracted papers are always left out. `system` adds that system's own measurements."""

    since: int | None = None
    listed_venues: bool = False
    origin: v.Origin | None = None
    extractor: v.Extractor | None = None
    system: str | None = None

    def __post_init__(self) -> None:
        if self.since is not None and self.since not in _YEARS:
            raise UsageError(f"'since' takes a year of four digits, not {self.since!r}")

    @classmethod
    def parse(cls, since: int | None, listed_venues: bool, system: str | None, **typed: str | None) -> Self:
        return cls(since, listed_venues, system=system, **_parsed(typed))

    @property
    def narrows_papers(self) -> bool:
        return any((self.since, self.listed_venues, self.origin, self.extractor))


def _parsed(typed: dict[str, str | None]) -> dict[str, Any]:
    return {name: parse_value(_VOCABULARIES[name], text) for name, text in typed.items() if text is not None}
