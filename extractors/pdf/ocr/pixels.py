"""What Tesseract does badly or not at all: level a scan, find its rules, and see decimal points."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ....schemas.document import Box

Grey = NDArray[np.uint8]

_INK = 150  # grey levels below this are ink
_FAINT_INK = 200  # a hairline is grey once it is rendered
_SKEWS = [step / 10 for step in range(-30, 31)]  # degrees
_LEAST_SKEW = 0.15
# In points.
_SHORTEST_HORIZONTAL_RULE = 18
_SHORTEST_VERTICAL_RULE = 10.5  # one row of a table; a letter's stem is shorter
_THICKEST_RULE = 2.2
_RULE_CLEARANCE = 0.7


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
    rules = _thin_runs(ink, round(_SHORTEST_HORIZONTAL_RULE * scale), thickest)
    upright = _thin_runs(ink.T, round(_SHORTEST_VERTICAL_RULE * scale), thickest)
    clearance = max(round(_RULE_CLEARANCE * scale), 2)
    rules += [(x0, y0, x1, y1) for y0, x0, y1, x1 in upright if _stands_clear(ink[y0:y1], x0, x1, clearance)]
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
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes if y1 - y0 <= thickest]


def _stands_clear(ink: NDArray[np.bool_], x0: int, x1: int, clearance: int) -> bool:
    """The stem of a title's letter is as long as a short rule, but has a serif, a bowl or a neighbour."""
    beside = ink[:, max(x0 - clearance, 0)] | ink[:, min(x1 + clearance, ink.shape[1] - 1)]
    is_long = len(ink) > 40 * clearance
    return is_long or bool(beside[clearance * 2 : -clearance * 2].mean() < 0.03 and not _is_among_letters(ink, x0, x1))


def _is_among_letters(ink: NDArray[np.bool_], x0: int, x1: int) -> bool:
    reach = len(ink) // 5
    return bool(ink[len(ink) // 3 : -len(ink) // 8, max(x0 - reach, 0) : x1 + reach].mean() > 0.35)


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
