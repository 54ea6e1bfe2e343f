"""Header rows into one path per column."""

from itertools import pairwise

from .columns import Column, column_of, touched
from .layout import Phrase, Row, Rule, height_of, joined, overlap

_OFF_CENTRE = 0.9  # in font sizes: how far a spanning header may stand from the middle of its columns
Span = tuple[int, int]  # first and last column


def column_paths(
    rows: list[Row], columns: list[Column], n_labels: int, across: list[Rule], down: list[Rule]
) -> list[tuple[str, ...]]:
    stacks: list[list[tuple[Phrase, Span]]] = [[] for _ in columns]
    for index, row in enumerate(rows):
        lower = [cell for later in rows[index + 1 :] for cell in later]
        for cell, span in zip(row, _spans(row, lower, columns, n_labels, across, down), strict=True):
            for column in range(span[0], span[1] + 1):
                stacks[column].append((cell, span))
    return [_path(stack, across) for stack in stacks]


def _path(stack: list[tuple[Phrase, Span]], across: list[Rule]) -> tuple[str, ...]:
    """Lines over the same columns with no rule between them are one header."""
    levels = [[cell] for cell, _ in stack[:1]]
    for (upper, upper_span), (cell, span) in pairwise(stack):
        is_ruled = any(upper.y < rule.at < cell.y and rule.covers(cell.x) for rule in across)
        if span == upper_span and not is_ruled:
            levels[-1].append(cell)
        else:
            levels.append([cell])
    return tuple(joined(level).text for level in levels)


def _spans(
    row: Row, lower: Row, columns: list[Column], n_labels: int, across: list[Rule], down: list[Rule]
) -> list[Span]:
    y = height_of(row)
    own = [_own_span(cell, columns) for cell in row]
    # A header spans only columns that have a header of their own further down.
    headed = {
        i
        for cell in lower
        if cell.y - y > 0.7 * cell.size
        for i in range(_own_span(cell, columns)[0], _own_span(cell, columns)[1] + 1)
    }
    spans: list[Span | None] = [
        _underlined(cell, row, lower, columns, across) or _walled(cell, row, columns, down) for cell in row
    ]
    spans = [
        None if s and s[0] < s[1] and s[0] < n_labels <= s[1] and o[0] >= n_labels and not headed else s
        for s, o in zip(spans, own, strict=True)
    ]
    loose = [i for i, span in enumerate(spans) if span is None and own[i][1] >= n_labels]
    tiles = _tiled(
        [row[i] for i in loose], [own[i] for i in loose], [s for s in spans if s], columns, n_labels, headed, lower
    )
    for index, tile in zip(loose, tiles, strict=True):
        spans[index] = tile
    return [span or fallback for span, fallback in zip(spans, own, strict=True)]


def _own_span(cell: Phrase, columns: list[Column]) -> Span:
    covered = [
        i
        for i in touched(cell, columns)
        if overlap(columns[i].x0, columns[i].x1, cell.x0, cell.x1)
        > 0.25 * min(cell.width, columns[i].x1 - columns[i].x0)
    ]
    return (covered[0], covered[-1]) if covered else (column_of(cell, columns),) * 2


def _within(start: float, end: float, columns: list[Column]) -> Span | None:
    inside = [index for index, column in enumerate(columns) if start < column.x < end]
    return (inside[0], inside[-1]) if inside else None


def _underlined(cell: Phrase, row: Row, lower: Row, columns: list[Column], across: list[Rule]) -> Span | None:
    """A short rule under one header, and under no other of its row."""
    for rule in across:
        if cell.y < rule.at < cell.y + 2.6 * cell.size and rule.covers(cell.x):
            is_alone = not any(rule.covers(other.x) for other in row if other is not cell)
            under = [other for other in lower if rule.covers(other.x)]
            between = [other for other in under if other.y < rule.at]
            is_partial = rule.start > columns[0].x or rule.end < columns[-1].x
            if is_alone and is_partial and len(between) <= 1 and len(under) > len(between):
                return _within(rule.start, rule.end, columns)
            return None
    return None


def _walled(cell: Phrase, row: Row, columns: list[Column], down: list[Rule]) -> Span | None:
    """The columns between the vertical rules on either side, if the header has that space to itself."""
    walls = [rule.at for rule in down if rule.covers(cell.y)]
    start = max((wall for wall in walls if wall < cell.x), default=columns[0].x0 - 1)
    end = min((wall for wall in walls if wall > cell.x), default=columns[-1].x1 + 1)
    if not any(columns[0].x < wall < columns[-1].x for wall in walls) or any(
        start < other.x < end for other in row if other is not cell
    ):
        return None
    span = _within(start, end, columns)
    if (
        span
        and span[0] < span[1]
        and abs(cell.x - (start + end) / 2) > 0.2 * (end - start)
        and cell.x0 - start > 1.5 * cell.size
    ):
        return None
    return span


def _tiled(
    cells: Row, own: list[Span], fixed: list[Span], columns: list[Column], n_labels: int, headed: set[int], lower: Row
) -> list[Span]:
    """Runs of columns, one per header, that centre the headers best and leave the fewest columns uncovered."""
    if not cells or not headed:
        return own
    free = {i for i in headed if i >= n_labels} - {i for first, last in fixed for i in range(first, last + 1)}
    edges = [[column.x0, column.x1] for column in columns]
    for cell in lower:
        first, last = _own_span(cell, columns)
        if first == last:
            edges[first] = [min(edges[first][0], cell.x0), max(edges[first][1], cell.x1)]
    is_flush = len(cells) > 1 and all(
        abs(cell.x0 - edges[span[0]][0]) < 1 for cell, span in zip(cells, own, strict=True)
    )
    is_flush = (
        is_flush
        and own[0][0] <= min(free, default=0) + 1
        and any(abs(c.x1 - edges[s[1]][1]) > 2 for c, s in zip(cells, own, strict=True))
    )
    best: dict[int, tuple[float, list[Span]]] = {-1: (0.0, [])}  # by the last column used
    for cell, (own_first, own_last) in zip(cells, own, strict=True):
        options = {(own_first, own_last): 0.0}
        for first in range(own_first, -1, -1):
            if first not in free or (is_flush and first < own_first):
                break
            for last in range(own_last, len(columns)):
                if last not in free:
                    break
                off = 0 if is_flush else abs((edges[first][0] + edges[last][1]) / 2 - cell.x) / cell.size
                if off < _OFF_CENTRE + 0.25 * (last - first):
                    options[first, last] = off - (last - first - own_last + own_first)
        step: dict[int, tuple[float, list[Span]]] = {}
        for (first, last), cost in options.items():
            for used, (total, spans) in best.items():
                total += cost + (100 if used >= first else 0)
                if spans and spans[-1][1] - spans[-1][0] == last - first:
                    total -= 0.5  # groups tend to be of one size
                if last not in step or total < step[last][0]:
                    step[last] = (total, [*spans, (first, last)])
        best = step
    return min(best.values())[1]
