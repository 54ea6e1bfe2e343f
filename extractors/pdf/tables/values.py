"""What kind of thing a cell's text is."""

import re
from functools import lru_cache

_LEAD = r"[\s(\[<>≤≥≈∼~±+−–\-↑↓▲▼$*∗†⁰¹²³⁴-⁹⁽⁾]*"
_VALUE = re.compile(
    rf"""{_LEAD}(?:
        \d*\.\d+(?![\w.-]).{{0,24}}                                # a decimal with any short remark
      | \d+\ (?:out\ )?of\ \d+.*
      | \.?\d(?:[^A-Za-z]|[eE](?=[-−+]?\d))*(?:[A-Za-z]{{1,3}}\b[^A-Za-z]*){{0,2}}  # with short units
    )""",
    re.VERBOSE,
)
_NAME_WITH_DIGITS = re.compile(r"\[[\d, –-]+\]|\d+-?[A-Z]{2,}.*|[\d.]+-[A-Za-z].*|\dD\b.*")
_BLANK = re.compile(r"[-–—−/\\×✓✔✗✘∅]+|[Nn][/.]?[Aa]\.?")
_MEASURED = re.compile(r"\.\d|\d ?%")


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text)) and not _NAME_WITH_DIGITS.fullmatch(text)


def is_blank(text: str) -> bool:
    """A dash or a tick: it stands in the place of a value."""
    return bool(_BLANK.fullmatch(text))


def is_measured(text: str) -> bool:
    return is_value(text) and bool(_MEASURED.search(text))


def are_round(texts: list[str]) -> bool:
    return all(len(digits.replace(".", "").strip("0")) <= 2 for digits in _digits(texts))


def are_steps(texts: list[str]) -> bool:
    """Round values that only rise, or a run of values that repeats: settings rather than results."""
    numbers = [float(digits) for digits in _digits(texts)]
    period = len(set(numbers))
    if period < 2 or numbers != (numbers[:period] * len(numbers))[: len(numbers)]:
        return False
    is_rising = period > 2 and numbers[:period] == sorted(numbers[:period])
    return len(numbers) >= 2 * period or (is_rising and are_round(texts))


def _digits(texts: list[str]) -> list[str]:
    return [found[0] for text in texts if is_value(text) and (found := re.search(r"\d*\.?\d+", text))]
