"""The horizontal and vertical lines drawn on a page."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import pymupdf

from ...schemas.document import Box

PAINTED = ("f", "s", "fs")  # the types of path that are filled or stroked

_THICKEST_POINTS = 2.6
_SHORTEST_POINTS = 3.0
_MOST_PATH_PIECES = 400  # a longer path is a plot
_MOST_RULES = 20_000
_INLINE_IMAGE = re.compile(rb"BI\s*/")


def read_rules(source: pymupdf.Page, on_path: Callable[[dict[str, Any]], None] | None = None) -> list[Box]:
    """`on_path` is given every path, clip and group on the way."""
    rules: list[Box] = []

    def keep(path: dict[str, Any]) -> None:
        if on_path:
            on_path(path)
        if path["type"] in PAINTED and len(rules) < _MOST_RULES and len(path["items"]) <= _MOST_PATH_PIECES:
            rules.extend(filter(_is_rule, _pieces(path)))

    # With a callback the paths are never all in memory: a plot can have hundreds of thousands.
    source.get_cdrawings(extended=bool(on_path), callback=keep)
    # dvips prints rules as one-pixel images, also on a page whose plots are drawn with lines.
    if not rules or _INLINE_IMAGE.search(source.read_contents()):
        rules.extend(box for kind, box in source.get_bboxlog() if kind.startswith("fill-im") and _is_rule(box))
    return rules


def _pieces(path: dict[str, Any]) -> Iterator[Box]:
    items = path["items"]
    is_stroked = "s" in path["type"]
    if not is_stroked and len(items) <= 4 and all(item[0] == "l" for item in items):
        yield tuple(path["rect"])
    for kind, *points in items:
        if kind == "l" and is_stroked:
            (xa, ya), (xb, yb) = points
            if min(abs(xa - xb), abs(ya - yb)) < 0.5:
                yield min(xa, xb), min(ya, yb), max(xa, xb), max(ya, yb)
        elif kind == "re":
            x0, y0, x1, y1 = points[0]
            if _is_rule((x0, y0, x1, y1)):
                yield x0, y0, x1, y1
            elif is_stroked:
                yield from ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))


def _is_rule(box: Box) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return min(width, height) < _THICKEST_POINTS and max(width, height) > _SHORTEST_POINTS
