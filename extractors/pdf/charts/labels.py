"""The words in a chart, and the numbers that its ticks print."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from statistics import median

from ..boxes import Boxed
from ..page import Page

_DIGIT_MIDDLE = 0.44  # of the type size, down from the top of a word's box
_LETTER_WIDTH = 0.56  # of the type size
_SMALLEST_TYPE = 2  # points
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--")
_NUMBER = re.compile(r"(-?(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.))(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)(%|[kKM])?")
_DECIMAL_COMMA = re.compile(r"\d+,\d{1,2}%?")
_POWER = re.compile(r"(?:(\d(?:\.\d+)?)[×·x])?(10|2)(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})")
_EXPONENT = re.compile(r"[-−]?\d{1,2}")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6}


@dataclass(slots=True, eq=False)
class Label(Boxed):
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    size: float
    slant: int  # degrees anticlockwise
    line: int  # equal for words that the PDF keeps together

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2 if self.slant else self.y0 + _DIGIT_MIDDLE * (self.y1 - self.y0)


def labels_of(page: Page) -> list[Label]:
    """One for each level word, and one for each line that is turned or slanted."""
    labels: list[Label] = []
    sizes = _true_sizes(page)
    for index, line in enumerate(page.lines):
        if line.slant:
            size = sizes.get(line.words[0].size, line.words[0].size)
            labels.append(Label(line.text, *(line.slanted_box or line.box), size, line.slant, index))
            continue
        for word in line.words:
            label = Label(word.text, word.x0, word.y0, word.x1, word.y1, word.size, 0, index)
            if size := sizes.get(word.size):
                label.y0, label.y1, label.size = word.y1 - 0.8 * size, word.y1 + 0.2 * size, size
            if labels and labels[-1].text == "10" and _is_exponent(label, labels[-1]):
                labels[-1].text += label.text.translate(_RAISED)
                labels[-1].x1 = label.x1
            elif labels and label.text == "%" and -1 < label.x0 - labels[-1].x1 < 0.5 * label.size:
                labels[-1].text += "%"
                labels[-1].x1 = label.x1
            else:
                labels.append(label)
    return labels


def _true_sizes(page: Page) -> dict[float, float]:
    """Type 3 fonts may state a size far too small for their letters. Then the letters' width tells it."""
    tiny = [(line, word) for line in page.lines for word in line.words if word.size < _SMALLEST_TYPE]
    widths: defaultdict[float, list[float]] = defaultdict(list)
    for line, word in tiny:
        length = word.y1 - word.y0 if line.angle % 180 else word.x1 - word.x0
        widths[word.size].append(length / len(word.text) / _LETTER_WIDTH)
    return {stated: size for stated, found in widths.items() if (size := median(found)) > 2 * stated}


def _is_exponent(label: Label, base: Label) -> bool:
    is_raised = label.size < 0.9 * base.size and 0.15 * base.size < base.y1 - label.y1 < base.size
    return is_raised and -1 < label.x0 - base.x1 < base.size and bool(_EXPONENT.fullmatch(label.text))


@lru_cache(maxsize=1024)
def number_in(text: str) -> float | None:
    """The number that is the whole text: `0.5`, `40%`, `2,000`, `5k`, `1e-3`, `10⁻²`."""
    if power := _POWER.fullmatch(text):
        return float(power[1] or 1) * float(power[2]) ** int(power[3].translate(_PLAIN))
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    found = _NUMBER.fullmatch(text.replace("−", "-").replace("–", "-"))
    if not found or not found[1].strip("-"):
        return None
    return float(found[1].replace(",", "")) * _MULTIPLES.get(found[2], 1)


def is_power(text: str) -> bool:
    return bool(_POWER.fullmatch(text))


def phrases(labels: Iterable[Label], gap: float = 0.6) -> list[Label]:
    """Level words joined, where at most `gap` type sizes lie between them."""
    joined: list[Label] = []
    for label in sorted(labels, key=lambda label: label.x0):
        before = None if label.slant else next((p for p in reversed(joined) if reads_on(p, label, gap)), None)
        if before:
            before.text += (" " if label.x0 - before.x1 > 0.12 * before.size else "") + label.text
            before.x1 = max(before.x1, label.x1)
        else:
            joined.append(
                Label(label.text, label.x0, label.y0, label.x1, label.y1, label.size, label.slant, label.line)
            )
    return joined


def reads_on(before: Label, label: Label, gap: float) -> bool:
    size = max(before.size, label.size)
    return not before.slant and -size < label.x0 - before.x1 < gap * size and abs(label.y - before.y) < 0.5 * size
