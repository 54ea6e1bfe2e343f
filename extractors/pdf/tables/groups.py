"""A label column's text, handed to every row that it stands for."""

from bisect import bisect
from itertools import groupby, pairwise

from .layout import Phrase, joined

_ON_ROW = 0.3  # in font sizes
_WRAP_STEP = 1.35


def labels_by_row(
    labels: list[Phrase], heights: list[float], breaks: list[float], is_innermost: bool
) -> list[Phrase | None]:
    """`heights` are the rows' middles; `breaks` are the rules, bands and outer groups' ends that no label crosses."""
    result: list[Phrase | None] = []
    breaks = sorted(breaks)
    for part, rows in groupby(heights, key=lambda y: bisect(breaks, y)):
        own = sorted((label for label in labels if bisect(breaks, label.y) == part), key=lambda label: label.y)
        result += _share(own, list(rows), is_innermost)
    return result


def _share(labels: list[Phrase], heights: list[float], is_innermost: bool) -> list[Phrase | None]:
    if not labels:
        return [None] * len(heights)
    if all(any(_is_on(label, y) for label in labels) for y in heights) and not _is_one_label(
        labels, heights, is_innermost
    ):
        return list(_nearest(labels, heights))
    blocks = _blocks(labels, heights, is_innermost)
    if len(blocks) >= len(heights):
        return list(_nearest(labels, heights))
    if len(blocks) == 1:
        return [blocks[0]] * len(heights)
    centred, error = _centred(blocks, heights)
    is_top_aligned = all(
        any(abs(block.y0 + block.size / 2 - y) < _ON_ROW * block.size for y in heights) for block in blocks
    )
    if is_top_aligned and blocks[0].y0 < heights[0] and error > _ON_ROW * blocks[0].size:
        return [next(block for block in reversed(blocks) if block.y0 < y) for y in heights]
    return list(centred)


def _is_on(label: Phrase, y: float) -> bool:
    return abs(label.y - y) < _ON_ROW * label.size


def _is_one_label(labels: list[Phrase], heights: list[float], is_innermost: bool) -> bool:
    """An outer label wrapped over as many lines as its group has rows."""
    return not is_innermost and len(heights) <= 3 and len({label.text for label in labels}) == len(labels)


def _nearest(labels: list[Phrase], heights: list[float]) -> list[Phrase | None]:
    rows: list[list[Phrase]] = [[] for _ in heights]
    is_top_aligned = _is_on(labels[0], heights[0])
    for label in labels:
        nearest = min(range(len(heights)), key=lambda i: abs(heights[i] - label.y))
        above = max(0, bisect(heights, label.y + _ON_ROW * label.size) - 1)
        has_own_line = any(_is_on(other, heights[nearest]) for other in labels)
        rows[above if is_top_aligned and has_own_line else nearest].append(label)
    return [joined(row) if row else None for row in rows]


def _blocks(labels: list[Phrase], heights: list[float], is_innermost: bool) -> list[Phrase]:
    """Lines that follow closely are one wrapped label."""
    blocks = [[labels[0]]]
    for last, label in pairwise(labels):
        are_row_labels = all(any(_is_on(line, y) for y in heights) for line in (last, label))
        is_aside = label.text[0] in "([" or label.text[0].islower() or last.text[-1] in "-+,&/"
        is_close = label.y - last.y < _WRAP_STEP * label.size or (label.is_turned and label.y0 < last.y1)
        if is_close and (is_aside or not are_row_labels or (not is_innermost and len(labels) <= 3)):
            blocks[-1].append(label)
        else:
            blocks.append([label])
    return [joined(sorted(block, key=lambda line: line.x0) if block[0].is_turned else block) for block in blocks]


def _centred(blocks: list[Phrase], heights: list[float]) -> tuple[list[Phrase], float]:
    """The split of the rows that puts each label nearest the middle of its own, and the mean distance left."""
    best: dict[int, tuple[float, list[Phrase]]] = {0: (0.0, [])}  # by the number of rows used
    for block in blocks:
        step: dict[int, tuple[float, list[Phrase]]] = {}
        for used, (total, rows) in best.items():
            for end in range(used + 1, len(heights) + 1):
                cost = total + abs((heights[used] + heights[end - 1]) / 2 - block.y)
                if end not in step or cost < step[end][0]:
                    step[end] = (cost, rows + [block] * (end - used))
        best = step
    total, rows = best[len(heights)]
    return rows, total / len(blocks)
