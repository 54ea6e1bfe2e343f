"""The numbers in a cell or sentence. A selection's `number` is an index into this list."""

import re
from dataclasses import dataclass

_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+\.\d+|\.\d+|\d+"
_PERCENT = r"\s?(?:\\?%|％|per\s?cent\b)"
_NUMBER = re.compile(
    rf"""
    (?P<sign>(?<![\w)\]%])[-−–])?
    (?<![A-Za-z\d_.^])(?<![A-Za-z][-–@])      # not the tail of a name: CIFAR10, ResNet-50, Hit@5
    (?P<digits>(?>\d{{1,3}},\d{{1,2}}(?=\s?%)|{_DIGITS}))
    (?!\.\d|[eE][-−+]?\d)                     # not a section number or a mantissa
    (?P<percent>{_PERCENT})?
    (?:\s*\(?\s*(?:±|\+/?[-−]|\\pm)\s*(?:{_DIGITS})(?P<late_percent>\)?{_PERCENT})?)?
    """,
    re.VERBOSE,
)
_DECIMAL_COMMA = re.compile(r"\d{1,3},\d{1,2}")
_COUNT_LINK = re.compile(r"\s*(?:/|(?:out )?of(?: the)?)\s*")


@dataclass(frozen=True, slots=True)
class PrintedNumber:
    printed: str  # the number alone: no percent sign, no spread
    value: float
    is_percent: bool
    start: int
    end: int  # after its percent sign and spread


def numbers_in(text: str) -> list[PrintedNumber]:
    """`98.1 ± 0.3` is one number; `91.2/88.0`, `73.4 (↓21.0)` and `9/10` are two each."""
    if _DECIMAL_COMMA.fullmatch(text):
        return [PrintedNumber(text, _value(text), False, 0, len(text))]
    return [
        PrintedNumber(
            printed=("-" if found["sign"] else "") + found["digits"],
            value=-_value(found["digits"]) if found["sign"] else _value(found["digits"]),
            is_percent=bool(found["percent"] or found["late_percent"]),
            start=found.start(),
            end=found.end(),
        )
        for found in _NUMBER.finditer(text)
    ]


def count_at(text: str, index: int) -> PrintedNumber | None:
    """`9/10` or `9 out of 10` as one fraction, where the number at `index` is the 9."""
    pair = numbers_in(text)[index : index + 2]
    if len(pair) < 2:
        return None
    part, whole = pair
    if not _COUNT_LINK.fullmatch(text, part.end, whole.start) or "." in part.printed + whole.printed or not whole.value:
        return None
    return PrintedNumber(text[part.start : whole.end], part.value / whole.value, False, part.start, whole.end)


def _value(digits: str) -> float:
    return float(digits.replace(",", "." if _DECIMAL_COMMA.fullmatch(digits) else ""))
