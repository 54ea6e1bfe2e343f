"""Finds the charts of a PDF, and notes those that stay unread."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, partial

import pymupdf
from pymupdf.mupdf import FzErrorBase

from ....schemas.document import Box, Table
from ...text.captions import FIGURE_LABEL
from ..flow import Figure
from ..page import Page
from ..ruling import read_rules
from .figure import read_figure
from .labels import Label, labels_of
from .panels import find_panels, rules_of
from .shapes import MOST_PIECES, Drawing, overlap, shapes_in
from .ticks import TickColumn, tick_columns, tick_pairs

_LOWEST_CHART = 55  # points
_MARGIN = 45  # points above the highest tick, for titles and legends


class ChartReader:
    """For one PDF."""

    def __init__(self, source: pymupdf.Document) -> None:
        self._source = source
        self._pages: dict[int, tuple[list[Label], list[TickColumn]]] = {}
        self._drawings: dict[int, Drawing] = {}
        self._unread: list[str] = []

    @property
    def warnings(self) -> tuple[str, ...]:
        if not self._unread:
            return ()
        return (f"chart in {', '.join(self._unread)} not read: its axes or series are unclear",)

    def note(self, page: Page) -> Page:
        """Keep the words of a page that has a figure's caption and what may be an axis.

        The page that is returned keeps its drawing too when its rules are read, so that it is not drawn twice.
        """
        openings = (line for line in page.lines if line.words[0].text[:3] in ("Fig", "FIG"))
        if not page.is_ocr and any(FIGURE_LABEL.match(line.text) for line in openings):
            labels = labels_of(page)
            if columns := tick_columns(labels):
                self._pages[page.number] = labels, columns
                return replace(page, read_rules=cache(partial(self._read_rules, page.number)))
        return page

    def _read_rules(self, number: int) -> list[Box]:
        drawing = Drawing()
        rules = read_rules(self._source[number - 1], drawing.add)
        # Together they take no more memory than one page may.
        if sum(kept.n_pieces for kept in (drawing, *self._drawings.values()) if kept.paths) <= MOST_PIECES:
            self._drawings[number] = drawing
        return rules

    def tables(self, figures: list[Figure]) -> list[Table]:
        tables = []
        for number, (labels, columns) in self._pages.items():
            on_page = [figure for figure in figures if figure.page == number]
            owned: defaultdict[int, list[TickColumn]] = defaultdict(list)
            for column in columns:
                if (index := _owner(column, on_page)) is not None:
                    owned[index].append(column)
            if owned:
                tables += self._read_page(number, labels, [(on_page[i], owned[i]) for i in sorted(owned)], on_page)
        return tables

    def _read_page(
        self, number: int, labels: list[Label], charts: list[tuple[Figure, list[TickColumn]]], figures: list[Figure]
    ) -> list[Table]:
        areas = [_area(figure, columns) for figure, columns in charts]
        try:
            drawn = shapes_in(self._drawings.pop(number, None) or Drawing.of(self._source[number - 1]), areas)
        except (RuntimeError, ValueError, FzErrorBase):
            drawn = []
        tables = []
        for (figure, columns), area in zip(charts, areas, strict=True):
            shapes = [shape for shape in drawn if overlap(shape.box, area)]
            words = [label for label in labels if area[0] < label.x < area[2] and area[1] < label.y < area[3]]
            rules = rules_of(shapes)
            caption = FIGURE_LABEL.sub("", figure.caption, count=1)
            blank = Table(figure.words.location, caption, number, (), (), (), n_label_columns=0, is_plotted=True)
            panels = find_panels([*columns, *tick_pairs(words, columns)], rules, words)
            try:
                read = read_figure(blank, panels, words, shapes, rules)
            except (ArithmeticError, ValueError):  # a value past a float's range must not cost the paper
                read = []
            tables += read
            if not read and (panels or not drawn):
                self._unread.append(blank.label)
        return tables


def _owner(column: TickColumn, figures: list[Figure]) -> int | None:
    """The figure whose caption is the first under an axis."""
    x, y = column.x1 + 3 * column.size, column.labels[0].y

    def distance(index: int) -> tuple[bool, int, float]:
        x0, y0, x1, _ = figures[index].caption_box
        aside = max(x0 - x, x - x1, 0)
        return aside > 3 * column.size, round((y0 - y) / 30), aside

    under = [i for i, f in enumerate(figures) if f.box[0] < x < f.box[2] and _top(f) < y < f.box[3]]
    return min(under, key=distance, default=None)


def _area(figure: Figure, columns: list[TickColumn]) -> Box:
    x0, y0, x1, y1 = figure.box
    highest = min(column.labels[-1].y for column in columns)
    return x0, max(min(y0, highest - _MARGIN), _top(figure)), x1, y1


def _top(figure: Figure) -> float:
    """Where no chart fits above the caption, a wide legend was taken for text or for a table."""
    return figure.reach if figure.box[3] - figure.reach > _LOWEST_CHART else 0
