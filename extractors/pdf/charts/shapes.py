"""What a page draws, as one shape for each connected piece of a path."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, takewhile
from typing import Any, Self

import pymupdf

from ....schemas.document import Box
from ..boxes import Boxed
from ..ruling import PAINTED

Point = tuple[float, float]
Colour = tuple[float, ...]
_Path = dict[str, Any]

WHITE = (1.0, 1.0, 1.0)
_MOST_PATHS = 12_000  # on a page: more are scatter clouds, maps or meshes
MOST_PIECES = 360_000
_MOST_TILE_PATHS = 6
_SAME_POINT = 0.02


@dataclass(slots=True, eq=False)
class Shape(Boxed):
    points: list[Point]  # of a curved piece, only its ends
    x0: float
    y0: float
    x1: float
    y1: float
    order: int  # of painting; equal for the pieces of one path
    is_curved: bool = False
    stroke: Colour | None = None
    fill: Colour | None = None
    opacity: float = 1.0
    pen: float = 0.0
    dashes: tuple[float, ...] = ()
    hatch: tuple[object, ...] = ()
    is_rectangle: bool = False

    @property
    def is_closed(self) -> bool:
        return len(self.points) > 2 and _is_same(self.points[0], self.points[-1])


@dataclass(slots=True)
class Drawing:
    """A page's paths; none where it draws too much."""

    paths: list[_Path] = field(default_factory=list)
    n_pieces: int = 0

    @classmethod
    def of(cls, source: pymupdf.Page) -> Self:
        drawing = cls()
        source.get_cdrawings(extended=True, callback=drawing.add)
        return drawing

    def add(self, path: _Path) -> None:
        self.n_pieces += MOST_PIECES // _MOST_PATHS if path["type"] != "clip" else 0
        self.n_pieces += max(len(path.get("items", ())) - MOST_PIECES // _MOST_PATHS, 0)
        if self.n_pieces <= MOST_PIECES:
            self.paths.append(path)
        else:
            self.paths.clear()


def shapes_in(drawing: Drawing, areas: list[Box]) -> list[Shape]:
    """Those that touch one of the areas."""
    shapes: list[Shape] = []
    latest: dict[tuple[float, ...], Shape] = {}
    wanted = (path for path in _visible(drawing.paths) if any(overlap(path["rect"], area) for area in areas))
    for order, path in enumerate(wanted):
        for shape in _shapes(path, order):
            key = (round(shape.x0, 1), round(shape.y0, 1), round(shape.x1, 1), round(shape.y1, 1))
            if not ((earlier := latest.get(key)) and order - earlier.order <= 2 and _completes(earlier, shape)):
                shapes.append(shape)
                latest[key] = shape
    return shapes


def overlap(a: Box, b: Box) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def _visible(paths: list[_Path]) -> Iterator[_Path]:
    """Without what is clipped away. A hatched area arrives as a clip, and one tile that lies elsewhere."""
    clips: list[_Path] = []
    for is_painted, run in groupby(paths, lambda path: path["type"] in PAINTED):
        if not is_painted:
            for path in run:
                clips = [clip for clip in clips if clip["level"] < path["level"]]
                clips += [path] if path["type"] == "clip" else []
            continue
        for level, same_level in groupby(run, lambda path: path["level"]):
            painted = list(same_level)
            while clips and clips[-1]["level"] >= level:
                clips.pop()
            if not clips:
                yield from painted
                continue
            area = clips[-1]["scissor"]
            x0, y0, x1, y1 = area
            shown = (x0 - 0.5, y0 - 0.5, x1 + 0.5, y1 + 0.5)
            if tile := _first_tile(painted):
                yield _hatched(clips[-1], tile)
            elif len(painted) <= _MOST_TILE_PATHS and not overlap(painted[0]["rect"], shown):
                if x0 < x1 and y0 < y1 and (len(painted) > 1 or len(clips) > 1):
                    yield _hatched(clips[-1], painted)
            else:
                yield from (path for path in painted if overlap(path["rect"], shown))


def _first_tile(painted: list[_Path]) -> list[_Path] | None:
    """Matplotlib's hatching: equal squares, each followed by lines or dots that reach its edges."""
    x0, y0, x1, y1 = painted[0]["rect"]
    if painted[0]["type"] != "f" or len(painted[0]["items"]) != 1 or abs((x1 - x0) - (y1 - y0)) > 0.1:
        return None
    lines = list(takewhile(lambda path: len(path["items"]) > 2, painted[1:]))
    is_filled = all(0.7 < (path["rect"][2] - path["rect"][0]) / (x1 - x0 or 1) < 2.1 for path in lines)
    period = len(lines) + 1
    repeats = all(len(path["items"]) == len(painted[i % period]["items"]) for i, path in enumerate(painted))
    return painted[:period] if 0 < len(lines) <= 2 and is_filled and repeats else None


def _hatched(clip: _Path, tile: list[_Path]) -> _Path:
    has_ground = len(tile) > 1 and tile[0]["type"] == "f"
    lines = tile[has_ground:]
    first = lines[0]["items"][0]
    run = [b - a for a, b in zip(first[1], first[-1], strict=True)] if first[0] == "l" else (0, 0)
    slope = (run[0] * run[1] > 0.01, run[0] * run[1] < -0.01, abs(run[0]) > 0.01)
    hatch = (sum(len(path["items"]) for path in lines), slope, _colour(lines[0].get("color") or lines[0].get("fill")))
    fill = tile[0]["fill"] if has_ground else None
    return {"type": "f", "items": clip.get("items", ()), "rect": clip["scissor"], "fill": fill, "hatch": hatch}


def _shapes(path: _Path, order: int) -> Iterator[Shape]:
    stroke = _colour(path.get("color")) if path.get("stroke_opacity") != 0 else None
    fill = _colour(path.get("fill")) if path.get("fill_opacity") != 0 else None
    hatch = path.get("hatch", ())
    if not (stroke or fill or hatch):
        return
    opacity = round((path.get("fill_opacity") if fill else path.get("stroke_opacity")) or 1.0, 2)
    dashes = path.get("dashes") or "[]"
    lengths = () if dashes.startswith("[]") else tuple(map(float, dashes[1 : dashes.find("]")].split()))
    pen = path.get("width") or 0.0
    for points, is_curved in _connected(path["items"]):
        if len(points) == 2 and not (stroke or is_curved):  # a filled line shows nothing
            continue
        xs, ys = zip(*points, strict=True)
        shape = Shape(points, min(xs), min(ys), max(xs), max(ys), order, is_curved, stroke, fill, opacity, pen, lengths)
        shape.hatch = hatch
        shape.is_rectangle = _is_rounded_box(shape) if is_curved else _is_rectangle(shape)
        yield shape


def _connected(items: list[Any]) -> Iterator[tuple[list[Point], bool]]:
    points: list[Point] = []
    is_curved = False
    for item in items:
        kind = item[0]
        if points and (kind not in ("l", "c") or (item[1] != points[-1] and not _is_same(item[1], points[-1]))):
            yield points, is_curved
            points, is_curved = [], False
        if kind == "re":
            x0, y0, x1, y1 = item[1]
            yield [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], False
        elif kind == "qu":
            a, b, c, d = item[1]
            yield [a, c, d, b, a], False
        else:
            if not points:
                points.append(item[1])
            points.append(item[-1])
            is_curved = is_curved or kind == "c"
    if points:
        yield points, is_curved


def _is_rectangle(shape: Shape) -> bool:
    points = shape.points
    if not 4 <= len(points) <= 6 or not (shape.fill or shape.hatch or shape.is_closed):
        return False
    corners = [(x, y) for x in (shape.x0, shape.x1) for y in (shape.y0, shape.y1)]
    return all(any(_is_same(corner, point, 0.1) for point in points) for corner in corners)


def _is_rounded_box(shape: Shape) -> bool:
    if not shape.fill or not 6 <= len(shape.points) <= 10:
        return False
    xs, ys = (shape.x0, shape.x1), (shape.y0, shape.y1)
    if any(min(x - xs[0], xs[1] - x, y - ys[0], ys[1] - y) > 0.05 for x, y in shape.points):
        return False
    radius = min(2.0, 0.3 * min(shape.width, shape.height))
    return all(any(_is_same((x, y), point, radius) for point in shape.points) for x in xs for y in ys)


def _completes(earlier: Shape, shape: Shape) -> bool:
    """Many programs paint a shape's inside, hatching and outline one after the other."""
    adds_outline = shape.stroke and not shape.fill and not earlier.stroke
    if earlier.is_rectangle != shape.is_rectangle or not (adds_outline or shape.hatch):
        return False
    if not earlier.is_rectangle and abs(len(earlier.points) - len(shape.points)) > 1:
        return False
    if shape.hatch:
        earlier.hatch, earlier.fill = shape.hatch, shape.fill or earlier.fill
    else:
        earlier.stroke, earlier.pen, earlier.dashes = shape.stroke, shape.pen, shape.dashes
    return True


@lru_cache(maxsize=256)
def _colour(channels: Colour | None) -> Colour | None:
    return (round(channels[0], 2), round(channels[1], 2), round(channels[2], 2)) if channels else None


def _is_same(a: Point, b: Point, slack: float = _SAME_POINT) -> bool:
    return abs(a[0] - b[0]) < slack and abs(a[1] - b[1]) < slack
