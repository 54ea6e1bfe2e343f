"""Wording that messages, the terminal, reports and notebooks share."""

import re
from collections.abc import Iterable
from typing import Any

# Control characters, the marks that reverse the direction of text, and lone surrogates, which cannot be written.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(value: Any, *, keep_lines: bool = False) -> str:
    """The value as text with no terminal escape codes, on one line unless `keep_lines`."""
    text = _CONTROL.sub("\ufffd", "" if value is None else str(value))
    return text if keep_lines else " ".join(text.split())


def percent(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.1%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def word_key(text: object) -> str:
    """Equal for typed words and headers that differ only in case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", str(text).casefold())


def nearest(text: str, names: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """The most similar name, in a list that is empty if none is similar enough."""
    from difflib import get_close_matches

    return get_close_matches(text, list(names), n=1, cutoff=cutoff)


def did_you_mean(text: str, names: Iterable[str]) -> str:
    """A sentence to append to an error message, or ''."""
    return "".join(f" Did you mean {name!r}?" for name in nearest(text, names))
