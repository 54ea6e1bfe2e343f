"""Reads a vocabulary's value as people type it. The other names are in spelling.toml."""

import re
import tomllib
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TypeVar

from .errors import UsageError
from .text import nearest, word_key

Value = TypeVar("Value", bound=StrEnum)

_LONGEST_ECHO = 60


def parse_value(enum_class: type[Value], text: str) -> Value:
    """Ignores letter case, spaces and punctuation. A typo raises an error with a suggestion."""
    spellings = _spellings(enum_class)
    key = word_key(text)
    if key in spellings:
        return enum_class(spellings[key])
    noun = re.sub(r"(?<=.)(?=[A-Z])", " ", enum_class.__name__).lower()
    meant = _candidates(key[:_LONGEST_ECHO], spellings)
    hint = f" Did you mean {' or '.join(map(repr, meant))}?" if meant else ""
    raise UsageError(f"unknown {noun} {str(text)[:_LONGEST_ECHO]!r}.{hint} Valid values: {', '.join(enum_class)}")


def _candidates(key: str, spellings: dict[str, str]) -> list[str]:
    # A word such as 'poisoning' is part of several values, and the user has to choose.
    wholes = [value for value in dict.fromkeys(spellings.values()) if len(key) > 2 and key in word_key(value)]
    return wholes or [spellings[match] for match in nearest(key, spellings)]


@cache
def _spellings(enum_class: type[StrEnum]) -> dict[str, str]:
    aliases = _aliases().get(enum_class.__name__, {})
    return {word_key(name): value.value for value in enum_class for name in (value, *aliases.get(value, ()))}


@cache
def _aliases() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
