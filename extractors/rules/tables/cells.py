"""The shape of a cell that holds numbers."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ...numbers import PrintedNumber, count_at, numbers_in

# What may stand beside a result: marks, brackets and a footnote's letter. A word or a unit makes it something else.
_DECORATION = re.compile(r"(?:[^\w×$<>≤≥=^]|[⁰¹²³⁴-⁹ᵃ-ᶻ]|(?<=[\s%])[a-e]$)*")
_CHANGE = re.compile(r"[+↑↓▲▼]")
_GARBLED_SPREAD = re.compile(r"(?<=[\d%])\s*[´˘¨˙¸\ufffd]\w?\s*\d*\.\d+%?$")  # some fonts map ± to an accent
_ARROW = re.compile(r"→|->|⇒")


class Shape(Enum):
    SINGLE = auto()
    LIST = auto()  # 91.2/88.0
    ASIDE = auto()  # 73.4 (21.0)
    CHANGE = auto()  # 91.2 → 3.5


@dataclass(frozen=True, slots=True)
class Numbers:
    shape: Shape
    numbers: tuple[PrintedNumber, ...]
    signed: tuple[bool, ...]  # per number: printed as a change, such as +1.2 or ↓21.0
    is_count: bool  # could be read as 9 out of 10
    is_starred: bool


def read_cell(text: str) -> Numbers | None:
    """None for a cell of words, a range, a citation, or numbers whose relation is not clear."""
    text = _GARBLED_SPREAD.sub("", text)
    numbers = numbers_in(text)
    if not numbers:
        return None
    edges = [0, *(edge for number in numbers for edge in (number.start, number.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    has_aside = gaps[1].lstrip(" *†‡").startswith("(")
    outside = gaps[:1] if has_aside else gaps
    # A lost digit ("?") or the tail of a neighbour's bracket would make a spread pass for a result.
    is_fragment = "?" in text or (")" in text and "(" not in text)
    if is_fragment or "[" in gaps[0] or not all(_DECORATION.fullmatch(gap.replace("->", "")) for gap in outside):
        return None
    signed = [bool(_CHANGE.search(gap)) or n.printed.startswith("-") for gap, n in zip(gaps, numbers, strict=False)]
    if len(numbers) == 1:
        shape = Shape.SINGLE
    elif _ARROW.search(gaps[1]):
        shape = Shape.CHANGE
    elif "/" in gaps[1] or "|" in gaps[1]:
        shape = Shape.LIST
    elif "(" in gaps[1] or "[" in gaps[1] or signed[1]:
        shape = Shape.ASIDE
    else:
        return None
    count = count_at(text, 0)
    is_count = count is not None and count.value <= 1 and not (numbers[0].is_percent or numbers[1].is_percent)
    return Numbers(shape, tuple(numbers), tuple(signed), is_count, bool(re.search(r"[*∗⋆]", text)))
