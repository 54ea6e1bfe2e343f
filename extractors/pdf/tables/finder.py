"""A page's tables: each caption is given the grids on one side of it."""

from dataclasses import dataclass, field
from itertools import product

from ....schemas.document import Box, Cell, Table
from ..page import Line, Page, Word
from .captions import CONTINUED, Caption, caption_lines, find_captions
from .figures import is_plainly_table, lines_under_numbers
from .grid import Grid, read_grids
from .layout import Sheet, box_of, joined
from .regions import Region, find_regions, wordless_frame
from .values import is_value
from .walk import Walk

_MOST_CAPTIONS_WEIGHED = 8  # at once: the choices double with each
# What speaks for a grid being a caption's own, weighed against its distance in font sizes.
_FOUND, _RULED, _FILLED, _NUMERIC, _BELOW = 10, 4, 4, 1, 0.5


@dataclass(slots=True)
class PageTables:
    tables: list[Table] = field(default_factory=list)
    words: set[Word] = field(default_factory=set)  # of captions, grids and notes
    # By label, the ruled area of each table whose letters are drawn as outlines or pictures: only OCR can read it.
    wordless: dict[str, Box] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class TableCaption:
    label: str
    box: Box
    text: str


@dataclass(slots=True)
class _Side:
    grids: list[tuple[Region, Grid]]
    words: set[Word]
    merit: float


def table_captions(page: Page) -> list[TableCaption]:
    return [
        TableCaption(c.label, box_of(c.phrase.words), c.text)
        for _, captions in _sheets(page, caption_lines(page))
        for c in captions
    ]


def find_tables(page: Page) -> PageTables:
    found = PageTables()
    for sheet, captions in _sheets(page, caption_lines(page) + lines_under_numbers(page)):
        options = [[_side(sheet, caption, captions, way) for way in (1, -1)] for caption in captions]
        for caption, side in zip(captions, _best_sides(options), strict=True):
            if not side and not caption.is_figure and sheet.angle == 0:
                frames = (wordless_frame(Walk(sheet, caption, captions, way)) for way in (1, -1))
                if frame := next(filter(None, frames), None):
                    found.wordless[caption.label] = frame
            for region, grid in side.grids if side else ():
                found.tables.append(_table(page, caption, region, grid))
                for phrase in (caption.phrase, *region.words, *region.sub_caption, *region.notes):
                    found.words.update(phrase.words)
    return found


def _sheets(page: Page, openers: list[Line]) -> list[tuple[Sheet, list[Caption]]]:
    sheets = [Sheet(page, angle) for angle in sorted({line.angle for line in openers})]
    return [(sheet, find_captions(sheet, openers)) for sheet in sheets]


def _side(sheet: Sheet, caption: Caption, captions: list[Caption], way: int) -> _Side | None:
    walk = Walk(sheet, caption, captions, way)
    is_continued = bool(CONTINUED.search(caption.text))
    grids = [(region, grid) for region in find_regions(walk) for grid in read_grids(sheet, region, is_continued)]
    if caption.is_figure:
        grids = [(region, grid) for region, grid in grids if way < 0 and is_plainly_table(region, grid)]
    if not grids:
        return None
    regions = [region for region, _ in grids]
    distance = min(walk.depth(y) for r in regions for y in (r.top, r.bottom, *(w.y for w in r.sub_caption + r.notes)))
    cells = [cell for _, grid in grids for row in grid.body.rows for cell in row.values()]
    n_places = sum(len(grid.body.rows) * len(grid.column_paths) for _, grid in grids)
    merit = (
        _FOUND
        + _RULED * regions[0].is_ruled
        + _FILLED * len(cells) / n_places
        + _NUMERIC * any(is_value(cell.text) for cell in cells)
        + _BELOW * (way > 0)
        - distance / caption.phrase.size
    )
    if caption.is_figure:  # it takes no grid that a table's caption needs
        merit /= 100
    return _Side(grids, {word for region in regions for phrase in region.words for word in phrase.words}, merit)


def _best_sides(options: list[list[_Side | None]]) -> list[_Side | None]:
    """Stacked tables lie between two captions: take the choice that gives the most captions a grid of their own."""
    chosen: list[_Side | None] = []
    for start in range(0, len(options), _MOST_CAPTIONS_WEIGHED):
        batch = [
            [side for side in sides if side] or [None] for sides in options[start : start + _MOST_CAPTIONS_WEIGHED]
        ]
        choices = (_without_clashes([*chosen, *choice]) for choice in product(*batch))
        chosen = max(choices, key=lambda sides: sum(side.merit for side in sides if side))
    return chosen


def _without_clashes(sides: list[_Side | None]) -> list[_Side | None]:
    kept: list[_Side] = []
    for side in sorted(filter(None, sides), key=lambda side: -side.merit):
        if all(len(side.words & other.words) < 0.2 * min(len(side.words), len(other.words)) for other in kept):
            kept.append(side)
    return [side if any(side is other for other in kept) else None for side in sides]


def _table(page: Page, caption: Caption, region: Region, grid: Grid) -> Table:
    cells = tuple(
        Cell(index, column, cell.text, page.number, box_of(cell.words), page.is_ocr)
        for index, row in enumerate(grid.body.rows)
        for column, cell in sorted(row.items())
    )
    sub_caption = joined(region.sub_caption).text if region.sub_caption else ""
    return Table(
        label=caption.label,
        caption=" ".join(filter(None, (caption.text, sub_caption, grid.title))),
        page=page.number,
        column_paths=tuple(grid.column_paths),
        row_paths=tuple(grid.body.paths),
        cells=cells,
        n_label_columns=grid.n_label_columns,
        box=box_of(word for phrase in region.words for word in phrase.words),
        notes=joined(region.notes).text if region.notes else "",
    )
