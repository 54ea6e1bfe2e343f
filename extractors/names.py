"""Canonical names of attack methods, models and data sets."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from ..schemas.vocabulary import Architecture

NameKind = Literal["method", "target_model", "dataset"]


def name_in(kind: NameKind, text: str) -> str | None:
    """The canonical name of the first known method, model or data set that `text` mentions."""
    words = re.findall(r"[^\W_]+", text.lower())
    for start in range(len(words)):
        for end in range(min(start + 4, len(words)), start, -1):
            if name := _spellings(kind).get("".join(words[start:end])):
                return name
    return None


def canonical_name(kind: NameKind, name: str) -> str:
    return _spellings(kind).get(_key(name), name)


def architecture_of(model: str) -> Architecture | None:
    value = _catalogue()["target_model"].get(model, {}).get("architecture")
    return Architecture(value) if value else None


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


@cache
def _catalogue() -> dict[str, dict[str, dict]]:
    return tomllib.loads(files(__package__).joinpath("names.toml").read_text(encoding="utf-8"))


@cache
def _spellings(kind: NameKind) -> dict[str, str]:
    return {_key(alias): name for name, entry in _catalogue()[kind].items() for alias in (name, *entry.get("also", ()))}
