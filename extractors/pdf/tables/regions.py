"""Which words belong to the table above or below a caption."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from .captions import FIGURE, SUB_CAPTION, Caption
from .layout import Phrase, Row, Rule, Sheet, height_of, joined, overlap, phrases_of, rows_of

# In font sizes.
_FIRST_RULE_REACH = 7.0
_FIRST_ROW_REACH = 4.0
_ROW_REACH = 2.4
_CELL_GAP = 0.9
_EMPTY_REACH = 3.0
_SAME_EDGE_POINTS = 4.0
_PROSE_WORDS = 7
_NOTE = re.compile(r"[*∗†‡§¶⋆#¹²³⁴]|Notes?\b|NOTES?\b|Abbreviations?\b|[a-d1-4] ?[A-Z]")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]+[,.;:]?")


@dataclass(slots=True, eq=False)
class Region:
    words: list[Phrase]
    left: float
    right: float
    top: float
    bottom: float
    is_ruled: bool
    sub_caption: list[Phrase] = field(default_factory=list)
    notes: list[Phrase] = field(default_factory=list)


class Search:
    """A walk away from a caption: `way` is 1 downwards and -1 upwards, and depths count from the caption's edge."""

    def __init__(self, sheet: Sheet, caption: Caption, captions: list[Caption], way: int) -> None:
        self.sheet, self.caption, self.way = sheet, caption.phrase, way
        self.size = caption.phrase.size
        self.edge = caption.phrase.y1 if way > 0 else caption.phrase.y0
        taken = {word for other in captions for word in other.phrase.words}
        self.words = [w for w in sheet.words if self.depth(w.y) > 0 and w.words[0] not in taken]
        self.rules = sorted(
            (r for r in sheet.across if self.depth(r.at) > -self.size / 3 and r.end - r.start > 4 * self.size),
            key=lambda rule: self.depth(rule.at),
        )
        figures = [joined(row) for line, row in sheet.lines if row[0].text[0] in "FAL" and FIGURE.match(line.text)]
        self.barriers = [other.phrase for other in captions if other is not caption] + figures

    def depth(self, y: float) -> float:
        return (y - self.edge) * self.way

    def regions(self) -> list[Region]:
        found: list[Region] = []
        for rule in self._opening_rules():
            is_new = all(overlap(rule.start, rule.end, other.left, other.right) < 1 for other in found)
            if is_new and (region := self._ruled(rule, 0)):
                found.append(region)
        if not found:
            return [region] if (region := self._unruled()) else []
        for region in found:  # grows: each sub-table may lead to the next
            found += self._further_sub_tables(region, found)
        return sorted(found, key=lambda region: (round(region.top / 20), region.left))

    def _limit(self, left: float, right: float) -> float:
        ahead = (b for b in self.barriers if self.depth(b.y) > 0 and overlap(b.x0, b.x1, left, right) > self.size)
        return min((min(self.depth(b.y0), self.depth(b.y1)) + 1 for b in ahead), default=1e9)

    def _opening_rules(self) -> list[Rule]:
        """Rules near the caption, widest first; also those of sub-tables that flank a short caption."""
        near = [
            r for r in self.rules if self.depth(r.at) < min(_FIRST_RULE_REACH * self.size, self._limit(r.start, r.end))
        ]
        caption = self.caption
        facing = [
            r
            for r in near
            if overlap(r.start, r.end, caption.x0, caption.x1) > 0.3 * min(r.end - r.start, caption.width)
        ]
        if not facing and near and caption.x0 < self.sheet.width / 2:
            column = self._column()
            facing = [r for r in near if overlap(r.start, r.end, *column) > 0.7 * (r.end - r.start)]
        if facing:
            first = facing[0]
            facing = [r for r in facing if self._is_one_table(first, r)]
        return sorted(facing, key=lambda r: (-round((r.end - r.start) / _SAME_EDGE_POINTS), self.depth(r.at)))

    def _is_one_table(self, first: Rule, other: Rule) -> bool:
        """A wider rule further on, with nothing of the first's width to close it, may be another float's."""
        closed = [r for r in self.rules if _same_extent(r, first) and self.depth(r.at) < self.depth(other.at)]
        return len(closed) < 3 or other.end - other.start <= first.end - first.start + _SAME_EDGE_POINTS

    def _rows(self, left: float, right: float, start: float, end: float) -> list[Row]:
        rows = rows_of(w for w in self.words if start < self.depth(w.y) < end and w.x1 > left + 1 and w.x0 < right - 1)
        return rows[:: self.way]

    def _ruled(self, opening: Rule, start: float) -> Region | None:
        left, right = opening.start, opening.end
        limit = self._limit(left, right)
        depths = [
            self.depth(r.at)
            for r in self.rules
            if _same_extent(r, opening) and start - self.size < self.depth(r.at) < limit
        ]
        if not depths:
            return None
        lead = self._rows(left, right, start, depths[0])
        notes: list[Row] = []
        if any(_is_prose(row, right - left) for row in lead if not SUB_CAPTION.match(joined(row).text)):
            if self.way > 0 or (
                median(w.size for row in lead for w in row) > 0.95 * self.size and not _NOTE.match(lead[-1][0].text)
            ):
                if not any(SUB_CAPTION.match(joined(row).text) for row in lead):
                    return None
        rows: list[Row] = []
        reached = depths[0]
        for near, far in pairwise(depths):
            slab = self._rows(left, right, near, far)
            if not self._is_table_slab(slab, left, right, near, far):
                break
            rows += slab
            reached = far
        beyond = self._rows(left, right, reached, limit)
        tail = (
            self._run(beyond, reached, left, right, 1.5, rows)
            if not _is_closed(depths, reached, rows) or self.way < 0
            else []
        )
        is_titled = any(SUB_CAPTION.match(joined(row).text) for row in lead)
        heading = lead if is_titled else []
        if not is_titled:
            if self.way < 0 and rows:
                notes = [row for row in lead if len(phrases_of(row, _CELL_GAP)) == 1]
            rows = [row for row in lead if row not in notes] + rows
        rows += tail
        if len(rows) < 2 or not any(len(phrases_of(row)) > 1 for row in rows):
            return None
        region = self._region(rows, left, right, is_ruled=True)
        ends = [self.edge + self.way * depth for depth in (depths[0], reached)]
        region.top, region.bottom = min(region.top, *ends), max(region.bottom, *ends)
        rest = beyond[len(tail) :]
        if not is_titled and rest and SUB_CAPTION.match(joined(rest[0]).text) and self._is_near(rest[0], reached, 2.5):
            heading = rest[:1]
        elif self.way > 0:
            notes = self._notes(rest, region)
        region.sub_caption = [word for row in sorted(heading, key=height_of) for word in row]
        region.notes = [word for row in sorted(notes, key=height_of) for word in row]
        return region

    def _is_near(self, row: Row, depth: float, reach: float) -> bool:
        return self.depth(height_of(row)) - depth < reach * self.size

    def _is_table_slab(self, slab: list[Row], left: float, right: float, near: float, far: float) -> bool:
        if not slab:
            return far - near < _EMPTY_REACH * self.size
        middle = self.edge + self.way * (near + far) / 2
        if any(
            left - 2 < r.at < right + 2 and r.covers(middle) and r.end - r.start > 0.9 * (far - near)
            for r in self.sheet.down
        ):
            return True
        if any(row[0].x0 < left - self.size or row[-1].x1 > right + self.size for row in slab):
            return False
        steps = pairwise([near, *(self.depth(height_of(row)) for row in slab), far])
        if max(b - a for a, b in steps) > 2 * _EMPTY_REACH * self.size:
            return False
        if (
            any(SUB_CAPTION.match(joined(row).text) and len(phrases_of(row, _CELL_GAP)) == 1 for row in slab)
            and 1 < len(slab) < 4
        ):
            return False
        n_prose = sum(_is_prose(row, right - left) for row in slab)
        is_small = median(word.size for row in slab for word in row) < 0.93 * self.sheet.text_size
        return n_prose < 2 or is_small or (n_prose < 0.3 * len(slab) and n_prose < 4)

    def _run(
        self, rows: list[Row], depth: float, left: float, right: float, reach: float, known: list[Row]
    ) -> list[Row]:
        """Rows that follow one another closely and look like cells, up to the last with several of them."""
        run: list[Row] = []
        for row in rows:
            is_outside = row[0].x0 < left - self.size or row[-1].x1 > right + self.size
            if is_outside or not self._is_near(row, depth, reach) or _is_prose(row, right - left):
                break
            run.append(row)
            depth, reach = self.depth(height_of(row)), _ROW_REACH
        size = median(w.size for row in known + run for w in row) if run else 0
        while run and len(phrases_of(run[-1], _CELL_GAP)) < 2:
            is_top_header = (
                self.way < 0
                and len(run[-1]) < 6
                and run[-1][0].x0 > left + 3 * size
                and abs(run[-1][0].size - size) < 0.3
            )
            if is_top_header and len(run) > 1 and height_of(run[-2]) - height_of(run[-1]) < 1.8 * size:
                break
            run.pop()
        return run

    def _notes(self, rows: list[Row], region: Region) -> list[Row]:
        notes: list[Row] = []
        depth = self.depth(region.bottom)
        for row in rows:
            size = max(word.size for word in row)
            is_small = size < 0.93 * self.sheet.text_size
            if not self._is_near(row, depth, 1.5) or not (
                is_small or (not notes and _NOTE.match(row[0].text) and len(row) > 2 and not row[0].text[0].isdigit())
            ):
                break
            if len(phrases_of(row, 2.5)) > 2:
                break
            notes.append(row)
            depth = self.depth(height_of(row))
        return notes

    def _further_sub_tables(self, region: Region, found: list[Region]) -> list[Region]:
        """Grids of other widths that follow this one closely with no caption of their own."""
        start = (
            max(self.depth(y) for y in (region.top, region.bottom, *(w.y for w in region.sub_caption))) + self.size / 2
        )
        further: list[Region] = []
        near = [r for r in self.rules if start < self.depth(r.at) < start + 4.5 * self.size]
        for rule in sorted(near, key=lambda r: r.start - r.end):
            is_taken = any(
                overlap(rule.start, rule.end, o.left, o.right) > 0 and o.top - 1 <= rule.at <= o.bottom + 1
                for o in found + further
            )
            if is_taken or overlap(rule.start, rule.end, region.left, region.right) < 0.5 * (rule.end - rule.start):
                continue
            other = self._ruled(rule, start)
            if other and not any(set(other.words) & set(o.words) for o in found + further):
                far = max(self.depth(other.top), self.depth(other.bottom))
                if other.sub_caption or self._limit(other.left, other.right) - far > _EMPTY_REACH * self.size:
                    further.append(other)
        return further

    def _column(self) -> tuple[float, float]:
        """The page column that the caption stands in."""
        caption, middle = self.caption, self.sheet.width / 2
        if self.sheet.has_two_columns and not caption.x0 < middle - self.size < middle + self.size < caption.x1:
            return (0, middle) if caption.x < middle else (middle, self.sheet.width)
        return 0, self.sheet.width

    def _unruled(self) -> Region | None:
        left, right = self._column()
        rows = self._rows(left, right, 0, self._limit(left, right))
        rows = self._run(rows, 0, left, right, _FIRST_ROW_REACH, [])
        if sum(len(phrases_of(row, _CELL_GAP)) > 1 for row in rows) < 2:
            return None
        return self._region(rows, min(row[0].x0 for row in rows), max(row[-1].x1 for row in rows), is_ruled=False)

    def _region(self, rows: list[Row], left: float, right: float, is_ruled: bool) -> Region:
        words = [word for row in rows for word in row]
        return Region(words, left, right, min(w.y0 for w in words), max(w.y1 for w in words), is_ruled)


def _is_closed(depths: list[float], reached: float, rows: list[Row]) -> bool:
    return len(rows) > 4 and sum(depth <= reached for depth in depths) > 2


def _same_extent(a: Rule, b: Rule) -> bool:
    return abs(a.start - b.start) < _SAME_EDGE_POINTS and abs(a.end - b.end) < _SAME_EDGE_POINTS


def _is_prose(row: Row, width: float) -> bool:
    phrases = phrases_of(row, _CELL_GAP)
    longest = max(phrases, key=lambda phrase: phrase.width)
    n_plain = sum(bool(_PLAIN_WORD.fullmatch(word.text)) for word in longest.words)
    if len(phrases) == 1:
        return longest.width > 0.85 * min(width, 230) and n_plain >= 4
    return len(phrases) == 2 and all(len(phrase.words) >= _PROSE_WORDS for phrase in phrases) and n_plain >= 4
