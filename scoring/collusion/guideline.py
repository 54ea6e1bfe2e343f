"""The collusion paper's guideline: one attack strengthens another if it raises a factor that the other gains from."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...schemas.vocabulary import Family


class Verdict(StrEnum):
    STRENGTHENS = auto()
    REDUCED = auto()  # it strengthens, but the second attacker already has a part of what it gives
    UNNEEDED = auto()  # the second attacker already has all that it gives
    WEAKENS = auto()
    INCONCLUSIVE = auto()  # no common factor, or factors that pull both ways


@dataclass(frozen=True, slots=True)
class Factor:
    id: str
    paper: str
    gives: str
    met_by: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Kind:
    id: str
    families: Collection[str] = ()
    raises: Collection[str] = ()
    gains_from: Collection[str] = ()
    loses_from: Collection[str] = ()
    tried_before: Collection[str] = ()


class Tables(NamedTuple):
    factors: Mapping[str, Factor]
    kinds: Mapping[str, Kind]
    knowledge: Mapping[str, Sequence[str]]


class Finding(NamedTuple):
    """`factors` are those that the verdict rests on. Of a reduced link, only those that are still wanted."""

    verdict: Verdict
    factors: tuple[Factor, ...]


@cache
def load_tables() -> Tables:
    data = tomllib.loads(Path(__file__).with_name("factors.toml").read_text(encoding="utf-8"))
    return Tables(
        {name: Factor(name, **fields) for name, fields in data["factors"].items()},
        {name: Kind(name, **fields) for name, fields in data["kinds"].items()},
        data["knowledge"],
    )


def kind_of(family: Family) -> Kind | None:
    """None for a family that the paper does not cover."""
    return next((kind for kind in load_tables().kinds.values() if family in kind.families), None)


def judge(first: Kind, second: Kind, knowledge: Collection[str] = ()) -> Finding:
    """What `first` does to `second`, whose attacker has `knowledge`, such as gray_box and partial_overlap."""
    raised = [load_tables().factors[name] for name in first.raises]
    gains = tuple(factor for factor in raised if factor.id in second.gains_from)
    losses = tuple(factor for factor in raised if factor.id in second.loses_from)
    if bool(gains) == bool(losses):
        return Finding(Verdict.INCONCLUSIVE, gains + losses)
    if losses:
        return Finding(Verdict.WEAKENS, losses)
    met = {factor.id: {factor.met_by[known] for known in knowledge if known in factor.met_by} for factor in gains}
    wanted = tuple(factor for factor in gains if "fully" not in met[factor.id])
    if not wanted:
        return Finding(Verdict.UNNEEDED, gains)
    return Finding(Verdict.REDUCED if any(met.values()) else Verdict.STRENGTHENS, wanted)
