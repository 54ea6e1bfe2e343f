"""Where text stands on a page: running heads, blocks, and the order in which to read them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from ...schemas.document import Box, Table
from ..text.captions import FIGURE_LABEL, TABLE_LABEL
from ..text.compose import ABSTRACT_LABEL
from .page import Page
from .rows import Row, Turn, rows_of, turn_of
from .tables import PageTables

PROSE_WORDS = 5  # a row with fewer may be a label, a formula or a heading

_MARGIN_SHARE = 0.14  # of the page's height, at the top and at the bottom
_FEWEST_REPEATS = 3
_HEAD_DRIFT = 8  # points by which a running head may move from page to page
_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*\d+(?::\d+)?(?: ?(?:of|/) ?\d+)?[-– ]*", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_LINE_PITCH = 1.2  # of the type size, unless the paper's own is wider
_PITCH_SLACK = 1.22
_SIZE_SLACK = 0.07
_OPEN_BLOCKS = 3  # some PDFs print a row of each column in turn
_GUTTER_OVERHANG = 12  # points


@dataclass(slots=True)
class Sheet:
    """What is kept of a page once its tables are read."""

    number: int
    width: float
    height: float
    rows: list[Row]
    tables: list[Table]
    turn: Turn

    @classmethod
    def of(cls, page: Page, found: PageTables) -> Self:
        turn = turn_of(page, found.words)
        return cls(page.number, *turn.size, rows_of(page, found.words, turn), found.tables, turn)


@dataclass(frozen=True, slots=True)
class BodyType:
    size: float
    pitch: float  # from row to row, in multiples of the size


@dataclass(slots=True, eq=False)
class Block:
    """Rows of one size, each directly under the last; or the place of a table."""

    rows: list[Row]
    x0: float
    y0: float
    x1: float
    y1: float
    table: Table | None = None

    @property
    def box(self) -> Box:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def text(self) -> str:
        return " ".join(row.text for row in self.rows)

    @property
    def size(self) -> float:
        return self.rows[len(self.rows) // 2].size

    def add(self, row: Row) -> None:
        self.rows.append(row)
        self.x0, self.x1, self.y1 = min(self.x0, row.x0), max(self.x1, row.x1), max(self.y1, row.y1)


def body_type(sheets: list[Sheet]) -> BodyType:
    prose = [row for sheet in sheets for row in sheet.rows if row.n_words >= PROSE_WORDS]
    prose = prose[: len(prose) * 2 // 3 + 1]  # references may outweigh the text of a short paper
    prose = prose or [row for sheet in sheets for row in sheet.rows]
    size = max(Counter(round(row.size, 1) for row in prose).most_common(1)[0][0], 1) if prose else 10
    steps = (round((b.y1 - a.y1) / size, 1) for a, b in pairwise(prose))
    pitches = Counter(step for step in steps if 0.8 < step < 3).most_common(1)
    return BodyType(size, max(pitches[0][0], _LINE_PITCH) if pitches else _LINE_PITCH)


def drop_running_heads(sheets: list[Sheet]) -> None:
    """Remove what repeats in the top and bottom margins, and page numbers."""
    repeats: dict[str, list[Row]] = defaultdict(list)
    dropped: set[Row] = set()
    for sheet in sheets:
        for row in _outermost_rows(sheet):
            if _PAGE_NUMBER.fullmatch(row.text):
                dropped.add(row)
            elif not FIGURE_LABEL.match(row.text):
                repeats[_NOT_LETTERS.sub("", row.text.lower())].append(row)
    # Odd and even pages have heads of their own, and the first page has none.
    fewest = _FEWEST_REPEATS if len(sheets) > 2 * _FEWEST_REPEATS else 2
    for rows in repeats.values():
        for row in rows:
            if len({other.page for other in rows if abs(other.y0 - row.y0) < _HEAD_DRIFT}) >= fewest:
                dropped.add(row)
    for sheet in sheets:
        sheet.rows = [row for row in sheet.rows if row not in dropped]


def _outermost_rows(sheet: Sheet) -> list[Row]:
    margin = _MARGIN_SHARE * sheet.height
    last = max((row.y0 for row in sheet.rows), default=0)  # a small type area ends far above the paper's edge
    return [row for row in sheet.rows if row.y1 < margin or row.y0 > min(sheet.height - margin, last - 1)]


def blocks_in_order(sheet: Sheet, body: BodyType) -> list[Block]:
    """Down the left column and then the right, anew under whatever spans both."""
    blocks = _blocks(sheet.rows, body)
    blocks += [Block([], *sheet.turn.applied(table.box or (0, 0, 0, 0)), table) for table in sheet.tables]
    gutter = _gutter(sheet)
    ordered: list[Block] = []
    right: list[Block] = []
    for block in sorted(blocks, key=lambda block: (round(block.y0), block.x0)):
        if _spans(block, gutter):
            ordered += [*right, block]
            right = []
        elif block.x0 + block.x1 < 2 * gutter:
            if block.rows and ABSTRACT_LABEL.match(block.rows[0].text):  # authors stand side by side above it
                ordered += [other for other in right if other.y1 < block.y0]
                right = [other for other in right if other.y1 >= block.y0]
            ordered.append(block)
        else:
            right.append(block)
    return ordered + right


def _blocks(rows: list[Row], body: BodyType) -> list[Block]:
    blocks: list[Block] = []
    for row in rows:
        block = next((block for block in blocks[: -_OPEN_BLOCKS - 1 : -1] if _follows(row, block, body)), None)
        if block:
            block.add(row)
        else:
            blocks.append(Block([row], *row.box))
    return blocks


def _follows(row: Row, block: Block, body: BodyType) -> bool:
    last = block.rows[-1]
    if row.x0 >= block.x1 or row.x1 <= block.x0 or abs(row.size - last.size) > _SIZE_SLACK * last.size:
        return False
    if not 0.5 * row.size < row.y1 - last.y1 < _PITCH_SLACK * body.pitch * row.size:
        return False
    if ABSTRACT_LABEL.match(row.text):
        return False
    is_caption = FIGURE_LABEL.match(row.text) or TABLE_LABEL.match(row.text)
    return not is_caption or (last.n_words >= PROSE_WORDS and not last.text.startswith("("))


def _gutter(sheet: Sheet) -> float:
    """The middle of the widest strip near the page's centre that the fewest rows cross."""
    places = [sheet.width * share / 200 for share in range(84, 117)]
    prose = [(row.x0, row.x1) for row in sheet.rows if row.n_words >= PROSE_WORDS]
    crossings = [sum([x0 < x < x1 for x0, x1 in prose]) for x in places]
    fewest = min(crossings)
    if fewest > len(prose) * 0.7:
        return sheet.width / 2
    clear = [x for x, count in zip(places, crossings, strict=True) if count == fewest]
    return min(clear, key=lambda x: abs(x - sheet.width / 2))


def _spans(block: Block, gutter: float) -> bool:
    boxes = [row.box for row in block.rows] or [block.box]
    n_across = sum(x0 < gutter - _GUTTER_OVERHANG and x1 > gutter + _GUTTER_OVERHANG for x0, _, x1, _ in boxes)
    return n_across > len(boxes) / 4
