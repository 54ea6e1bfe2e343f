"""What Tesseract does badly or not at all: level a scan, find its rules, and see decimal points."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ....schemas.document import Box

Grey = NDArray[np.uint8]

_INK = 150  # grey levels below this are ink
_FAINT_INK = 200  # a hairline is grey once it is rendered
_SKEWS = [step / 10 for step in range(-30, 31)]  # degrees
_LEAST_SKEW = 0.15
_CLEARANCE = 3  # pixels
_MOST_INK_BESIDE = 0.25
# In points.
_SHORTEST_HORIZONTAL_RULE = 18
_SHORTEST_VERTICAL_RULE = 10.5  # one row of a table
_TALLEST_LETTER = 24
_THICKEST_RULE = 2.2
_RULE_REACH = 1.0


def levelled(grey: Grey) -> Grey:
    """Turned by the small angle at which the rows of text are sharpest."""
    ys, xs = np.nonzero(grey[::2, ::8] < _INK)
    if not len(ys):
        return grey

    def sharpness(degrees: float) -> float:
        rows = np.rint(ys - 4 * xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.bincount(rows - rows.min())).sum())

    skew = max(_SKEWS, key=sharpness)
    if abs(skew) < _LEAST_SKEW:
        return grey
    return np.asarray(Image.fromarray(grey).rotate(skew, Image.Resampling.BICUBIC, fillcolor=255))


def lift_rules(grey: Grey, scale: float) -> tuple[Grey, list[Box]]:
    """The picture without its rules, which Tesseract reads as `|`, `1` and `_`, and their boxes in pixels."""
    ink = grey < _FAINT_INK
    thickest = round(_THICKEST_RULE * scale)
    level = _thin_runs(ink, round(_SHORTEST_HORIZONTAL_RULE * scale), thickest)
    upright = [
        (x0, y0, x1, y1) for y0, x0, y1, x1 in _thin_runs(ink.T, round(_SHORTEST_VERTICAL_RULE * scale), thickest)
    ]
    reach = _RULE_REACH * scale
    rules = level + [box for box in upright if box[3] - box[1] > _TALLEST_LETTER * scale or _meets(box, level, reach)]
    clean = grey.copy()
    for x0, y0, x1, y1 in rules:
        clean[max(y0 - 1, 0) : y1 + 1, max(x0 - 1, 0) : x1 + 1] = 255
    return clean, list(rules)


def _thin_runs(ink: NDArray[np.bool_], shortest: int, thickest: int) -> list[tuple[int, int, int, int]]:
    """Boxes of the long, thin stretches of ink along the rows."""
    ys, xs = np.nonzero(np.diff(ink, axis=1, prepend=False, append=False))
    is_long = xs[1::2] - xs[::2] >= shortest
    boxes: list[list[int]] = []
    growing: list[list[int]] = []
    for y, x0, x1 in zip(*(values[is_long].tolist() for values in (ys[::2], xs[::2], xs[1::2])), strict=True):
        growing = [box for box in growing if box[3] >= y]
        if box := next((box for box in growing if box[0] < x1 and box[2] > x0), None):
            box[:] = min(box[0], x0), box[1], max(box[2], x1), y + 1
        else:
            growing.append([x0, y, x1, y + 1])
            boxes.append(growing[-1])
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes if y1 - y0 <= thickest and _is_clear(ink[:, x0:x1], y0, y1)]


def _is_clear(ink: NDArray[np.bool_], top: int, bottom: int) -> bool:
    """Serifs that run together make a long stretch too, but letters stand on it."""
    sides = ink[max(top - _CLEARANCE, 0)], ink[min(bottom + _CLEARANCE - 1, len(ink) - 1)]
    return max(side.mean() for side in sides) < _MOST_INK_BESIDE


def _meets(upright: Box, level: Sequence[Box], reach: float) -> bool:
    """A short upright stroke is a rule only if it joins one; otherwise it is the stem of a title's letter."""
    left, top, right, bottom = upright
    return any(
        x0 - reach < right and left < x1 + reach and y0 - reach < bottom and top < y1 + reach
        for x0, y0, x1, y1 in level
    )


def glyph_shapes(grey: Grey) -> str:
    """One character for each separate mark in a word's picture: `.` for a speck on the baseline, else `#`."""
    if not grey.size:
        return ""
    ink = grey < (int(grey.min()) + int(grey.max())) / 2
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False))
    spans = [np.flatnonzero(ink[:, x0:x1].any(axis=1))[[0, -1]] for x0, x1 in zip(edges[::2], edges[1::2], strict=True)]
    if not spans:
        return ""
    top, bottom = sorted(spans, key=lambda span: span[1] - span[0])[len(spans) * 2 // 3]
    height = bottom - top + 1
    return "".join("." if y0 > top + 0.6 * height and y1 - y0 < 0.5 * height else "#" for y0, y1 in spans)
