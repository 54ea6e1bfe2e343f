"""A page turned so that a table stands upright, as phrases, rows and merged rules."""

import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from statistics import median

from ....schemas.document import Box
from ..boxes import Boxed
from ..page import Line, Page, Word

# Distances without a unit in their name are in font sizes.
WORD_GAP = 0.55
SAME_ROW = 0.36
RULE_JOIN_POINTS = 1.2

_HEIGHT = attrgetter("y")


@dataclass(slots=True, eq=False)
class Phrase(Boxed):
    """One or more words that read together, in upright coordinates."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    size: float
    words: list[Word] = field(default_factory=list)
    is_turned: bool = False  # written across the table's direction


@dataclass(slots=True, eq=False)
class Rule:
    at: float
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def covers(self, position: float) -> bool:
        return self.start <= position <= self.end


@dataclass(slots=True)
class Ruling:
    across: list[Rule]
    down: list[Rule]

    def parts(self, top: float, bottom: float, x: float) -> bool:
        """Whether a horizontal rule lies between two heights, at `x`."""
        return any(top < rule.at < bottom and rule.covers(x) for rule in self.across)


Row = list[Phrase]


class Sheet:
    """The page as a reader sees it after turning it until lines of `angle` are upright."""

    def __init__(self, page: Page, angle: int) -> None:
        self.page = page
        self.angle = angle
        self.lines: list[tuple[Line, Row]] = [(line, self._upright_line(line)) for line in page.lines]
        self._words = sorted([word for _, words in self.lines for word in words], key=_HEIGHT)

    def words_between(self, top: float, bottom: float) -> Row:
        return self._words[bisect(self._words, top, key=_HEIGHT) : bisect(self._words, bottom, key=_HEIGHT)]

    def upright(self, box: Box) -> Box:
        x0, y0, x1, y1 = box
        width, height = self.page.width, self.page.height
        if self.angle == 90:
            return height - y1, x0, height - y0, x1
        if self.angle == 180:
            return width - x1, height - y1, width - x0, height - y0
        if self.angle == 270:
            return y0, width - x1, y1, width - x0
        return box

    @property
    def width(self) -> float:
        return self.page.height if self.angle % 180 else self.page.width

    @property
    def height(self) -> float:
        return self.page.width if self.angle % 180 else self.page.height

    def column_of(self, left: float, right: float, overhang: float = 10) -> tuple[float, float]:
        """The edges of the page column that something stands in."""
        middle = self.width / 2
        if self.has_two_columns and not (left < middle - overhang and right > middle + overhang):
            return (0, middle) if left + right < self.width else (middle, self.width)
        return 0, self.width

    @cached_property
    def _long_lines(self) -> list[Row]:
        return [row for _, row in self.lines if len(row) >= 7]

    @cached_property
    def text_size(self) -> float:
        """The font size of running text."""
        sizes = sorted(row[len(row) // 2].size for row in self._long_lines)
        return sizes[len(sizes) * 3 // 4] if sizes else 10.0

    @cached_property
    def has_two_columns(self) -> bool:
        middle = self.width / 2
        n_crossing = sum(row[0].x0 < middle - 20 and row[-1].x1 > middle + 20 for row in self._long_lines)
        return n_crossing < len(self._long_lines) / 2

    @cached_property
    def _rule_boxes(self) -> list[Box]:
        return [self.upright(box) for box in self.page.read_rules()]

    @cached_property
    def across(self) -> list[Rule]:
        """Horizontal rules, from the top."""
        return _merged(Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in self._rule_boxes if x1 - x0 > y1 - y0)

    @cached_property
    def down(self) -> list[Rule]:
        """Vertical rules, from the left."""
        return _merged(Rule((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in self._rule_boxes if x1 - x0 <= y1 - y0)

    def _upright_line(self, line: Line) -> Row:
        if line.angle != self.angle:
            return [Phrase(line.text, *self.upright(line.box), line.words[0].size, list(line.words), True)]
        return [Phrase(w.text, *self.upright((w.x0, w.y0, w.x1, w.y1)), w.size, [w]) for w in line.words]


def joined(parts: Iterable[Phrase]) -> Phrase:
    first, *rest = parts
    if not rest:
        return first
    whole = Phrase(first.text, first.x0, first.y0, first.x1, first.y1, first.size, list(first.words), first.is_turned)
    last = first
    for part in rest:
        is_hyphenated = part.y - last.y > last.size / 2 and re.search(r"[^\W\d]-$", whole.text)
        if is_hyphenated and part.text[0].islower() and whole.text[-2].islower():
            whole.text = whole.text[:-1] + part.text
        else:
            whole.text += part.text if is_hyphenated else " " + part.text
        whole.x0, whole.y0 = min(whole.x0, part.x0), min(whole.y0, part.y0)
        whole.x1, whole.y1 = max(whole.x1, part.x1), max(whole.y1, part.y1)
        whole.size = max(whole.size, part.size)
        whole.words += part.words
        last = part
    return whole


def rows_of(words: Iterable[Phrase]) -> list[Row]:
    """Words at one height, from the top, each row from the left."""
    rows: list[Row] = []
    for word in sorted(words, key=_HEIGHT):
        if rows and word.y - (middle := rows[-1][len(rows[-1]) // 2]).y <= SAME_ROW * max(word.size, middle.size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [sorted(row, key=lambda word: word.x0) for row in rows]


def phrases_of(row: Row, gap: float = WORD_GAP) -> Row:
    groups = [[row[0]]]
    for word in row[1:]:
        last = groups[-1][-1]
        if word.x0 - last.x1 <= gap * max(word.size, last.size):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [joined(group) for group in groups]


def height_of(row: Row) -> float:
    return median(phrase.y for phrase in row)


def size_of(row: Row) -> float:
    """The font size of most of the letters."""
    return median(phrase.size for phrase in row for _ in phrase.text[:4])


def overlap(a0: float, a1: float, b0: float, b1: float) -> float:
    """The shared length of two intervals; negative, the distance between them."""
    return min(a1, b1) - max(a0, b0)


def box_of(words: Iterable[Word]) -> Box:
    x0, y0, x1, y1 = zip(*((w.x0, w.y0, w.x1, w.y1) for w in words), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _merged(pieces: Iterable[Rule]) -> list[Rule]:
    """Word processors draw a rule cell by cell."""
    levels: list[list[Rule]] = []
    for piece in sorted(pieces, key=lambda rule: rule.at):
        if levels and piece.at - levels[-1][0].at < 0.8:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    rules: list[Rule] = []
    for level in levels:
        last = None
        for piece in sorted(level, key=lambda rule: rule.start):
            if last and piece.start - last.end <= RULE_JOIN_POINTS:
                last.end = max(last.end, piece.end)
            else:
                rules.append(last := piece)
    return rules
