"""Canonical names of attack methods, models and data sets."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from ..schemas.vocabulary import Architecture

NameKind = Literal["method", "target_model", "dataset"]

_MAX_PIECES = 7
# Letters and digits part, so that "ResNet50", "ResNet-50" and "resnet 50" are one spelling.
_PIECE = re.compile(r"[^\W\d_]+|\d+")


def name_in(kind: NameKind, text: str) -> str | None:
    """The canonical name of the first known method, model or data set that `text` mentions."""
    return next(iter(names_in(kind, text)), None)


@lru_cache(maxsize=8192)
def names_in(kind: NameKind, text: str) -> tuple[str, ...]:
    """The canonical names of all that `text` mentions, in order. The longest spelling wins."""
    pieces = _PIECE.findall(unicodedata.normalize("NFKC", text))
    names: dict[str, None] = {}
    start = 0
    while start < len(pieces):
        name, length = _name_at(kind, pieces[start : start + _MAX_PIECES])
        if name:
            names[name] = None
        start += length
    return tuple(names)


def _name_at(kind: NameKind, pieces: list[str]) -> tuple[str | None, int]:
    for length in range(len(pieces), 0, -1):
        printed = "".join(pieces[:length])
        if name := _spellings(kind).get(printed.lower()) or _exact_spellings(kind).get(printed):
            return name, length
    return None, 1


def canonical_name(kind: NameKind, name: str) -> str:
    exact = {spelling.lower(): canonical for spelling, canonical in _exact_spellings(kind).items()}
    return _spellings(kind).get(_key(name).lower()) or exact.get(_key(name).lower(), name)


def architecture_of(model: str) -> Architecture | None:
    value = _catalogue()["target_model"].get(model, {}).get("architecture")
    return Architecture(value) if value else None


def _key(name: str) -> str:
    return "".join(_PIECE.findall(unicodedata.normalize("NFKC", name)))


@cache
def _catalogue() -> dict[str, dict[str, dict]]:
    return tomllib.loads(files("attackbase.extractors").joinpath("names.toml").read_text(encoding="utf-8"))


@cache
def _spellings(kind: NameKind) -> dict[str, str]:
    return {
        _key(spelling).lower(): name
        for name, entry in _catalogue()[kind].items()
        for spelling in (name, *entry.get("also", ()))
        if spelling not in entry.get("exact", ())
    }


@cache
def _exact_spellings(kind: NameKind) -> dict[str, str]:
    """Spellings that are ordinary words in another letter case, such as PAIR."""
    return {_key(spelling): name for name, entry in _catalogue()[kind].items() for spelling in entry.get("exact", ())}
