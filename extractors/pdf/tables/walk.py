"""The page as seen from a caption, looking up or down."""

from collections.abc import Set
from functools import cached_property
from typing import Self

from ..page import Word
from .captions import OTHER_FLOAT, Caption
from .layout import Phrase, Row, Rule, Sheet, height_of, joined, overlap, rows_of, size_of
from .lines import count_cells, is_note, is_prose, is_results

# In font sizes.
_ROW_REACH = 2.6
_NOTE_REACH = 1.5
_SHORTEST_RULE = 4
FAR = 1e9


class Walk:
    """`way` is 1 downwards and -1 upwards; depths count from the caption's edge."""

    def __init__(
        self, sheet: Sheet, caption: Phrase, captions: list[Caption], way: int, taken: Set[Word] = frozenset()
    ) -> None:
        self.sheet, self.caption, self.way = sheet, caption, way
        self.size = caption.size
        self.edge = caption.y1 if way > 0 else caption.y0
        self._taken = taken | {word for other in captions for word in other.phrase.words}
        figures = [joined(row) for line, row in sheet.lines if row[0].text[0] in "FAL" and OTHER_FLOAT.match(line.text)]
        others = [other.phrase for other in captions] + figures
        self.barriers = [other for other in others if other.words[0] not in caption.words[:1]]

    @classmethod
    def from_edge(
        cls,
        sheet: Sheet,
        lane: tuple[float, float],
        y: float,
        size: float,
        captions: list[Caption],
        taken: Set[Word],
        way: int = 1,
    ) -> Self:
        """For a table with no caption: starts from a line across the lane."""
        return cls(sheet, Phrase("", lane[0], y, lane[1], y, size), captions, way, taken)

    @cached_property
    def rules(self) -> list[Rule]:
        size = self.size
        rules = (r for r in self.sheet.across if self.depth(r.at) > -size / 3 and r.length > _SHORTEST_RULE * size)
        return sorted(rules, key=lambda rule: self.depth(rule.at))

    def depth(self, y: float) -> float:
        return (y - self.edge) * self.way

    def height(self, depth: float) -> float:
        return self.edge + self.way * depth

    def limit(self, left: float, right: float) -> float:
        """The depth of the next caption."""
        ahead = (b for b in self.barriers if self.depth(b.y) > 0 and overlap(b.x0, b.x1, left, right) > self.size)
        return min((min(self.depth(b.y0), self.depth(b.y1)) + 1 for b in ahead), default=FAR)

    def rows(self, left: float, right: float, start: float, end: float) -> list[Row]:
        start = max(start, 0)
        top, bottom = sorted((self.height(start), self.height(end)))
        near = [w for w in self.sheet.words_between(top - 1, bottom + 1) if w.x1 > left + 1 and w.x0 < right - 1]
        inside = [w for w in near if start < self.depth(w.y) < end and w.words[0] not in self._taken]
        return rows_of(inside)[:: self.way]

    def is_near(self, row: Row, depth: float, reach: float) -> bool:
        return self.depth(height_of(row)) - depth < reach * self.size

    def is_small(self, row: Row) -> bool:
        return size_of(row) < 0.93 * self.sheet.text_size

    def column(self) -> tuple[float, float]:
        """The page column that the caption stands in."""
        return self.sheet.column_of(self.caption.x0, self.caption.x1, self.size)

    def run(self, rows: list[Row], depth: float, left: float, right: float, reach: float) -> list[Row]:
        """Rows that follow one another closely and look like cells, up to the last with several of them."""
        run: list[Row] = []
        for row in rows:
            is_outside = row[0].x0 < left - self.size or row[-1].x1 > right + self.size
            if is_outside or not self.is_near(row, depth, reach) or is_prose(row, right - left):
                break
            run.append(row)
            depth, reach = self.depth(height_of(row)), _ROW_REACH
        while run and count_cells(run[-1]) < 2 and not is_results(run[-1]) and not self._is_top_header(run):
            run.pop()
        return run

    def _is_top_header(self, run: list[Row]) -> bool:
        if self.way > 0 or len(run) < 2:
            return False
        row, under = run[-1], run[-2]
        size = under[0].size
        is_close = height_of(under) - height_of(row) < 1.8 * size and abs(row[0].size - size) < 0.05 * size
        return is_close and len(row) < 6 and row[0].x0 > min(other[0].x0 for other in run) + 3 * size

    def notes(self, rows: list[Row], depth: float) -> list[Row]:
        notes: list[Row] = []
        for row in rows:
            is_marked = not notes and is_note(row)
            if (
                not self.is_near(row, depth, _NOTE_REACH)
                or not (is_marked or self.is_small(row))
                or count_cells(row) > (3 if notes or is_marked else 1)
            ):
                break
            notes.append(row)
            depth = self.depth(height_of(row))
        return notes
