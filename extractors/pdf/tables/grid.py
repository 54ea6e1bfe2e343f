"""A region's words as one or more grids, each with its headers and body."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .body import Body, count_label_columns, read_body
from .columns import cells_of, find_columns, is_blank, is_value, split_at_gutters
from .headers import column_paths
from .layout import Phrase, Row, Rule, Sheet, height_of, overlap, rows_of
from .regions import Region

_MOST_HEADER_LINES = 7
_MEASURED = re.compile(r"\d\.\d|^\.\d|\d ?%")


@dataclass(slots=True)
class Grid:
    column_paths: list[tuple[str, ...]]
    body: Body
    n_label_columns: int
    title: str = ""


def read_grids(sheet: Sheet, region: Region) -> list[Grid]:
    across = [
        r
        for r in sheet.across
        if region.top - 2 < r.at < region.bottom + 2 and overlap(r.start, r.end, region.left, region.right) > 0
    ]
    across = [rule for rule in across if not _is_underline(rule, region.words)]
    down = [
        r
        for r in sheet.down
        if region.left - 2 < r.at < region.right + 2 and overlap(r.start, r.end, region.top, region.bottom) > 0
    ]
    words = [word for word in region.words if not word.is_turned]
    turned = [word for word in region.words if word.is_turned]
    rows = [cells_of(row, down) for row in rows_of(words)]
    if len(rows) < 2:
        return []
    grids: list[Grid] = []
    parts = _parts(rows, across, region)
    tops = [-1e9] + [head[0][0].y0 for head, _ in parts[1:]] + [1e9]
    for (head, body), (top, bottom) in zip(parts, pairwise(tops), strict=True):
        if grid := _grid(head, body, [word for word in turned if top < word.y < bottom], words, across, down):
            grids.append(grid)
    return grids


def _is_underline(rule: Rule, words: list[Phrase]) -> bool:
    line = [word for word in words if word.y < rule.at < word.y1 + 0.15 * word.size and rule.covers(word.x)]
    return bool(line) and min(w.x0 for w in line) - rule.start < 1 and rule.end - max(w.x1 for w in line) < 1


def _grid(
    head: list[Row], body: list[Row], turned: Row, words: Row, across: list[Rule], down: list[Rule]
) -> Grid | None:
    top = min(cell.y0 for cell in body[0])
    turned_labels = [word for word in turned if word.y > top]
    full = [row for row in body if len(row) > 1]
    if not full:
        return None
    columns = find_columns(body + [[word, word] for word in turned_labels])
    head, body = (
        [[part for cell in row for part in split_at_gutters(cell, words, columns)] for row in rows]
        for rows in (head, body)
    )
    if turned_heads := [word for word in turned if word.y <= top]:
        head = [*head, sorted(turned_heads, key=lambda word: word.x0)]
    if len(columns) < 2:
        return None
    own_headers = column_paths(head, columns, len(columns), across, down)
    n_labels = count_label_columns(body + [[word] for word in turned_labels], columns, own_headers)
    read = read_body(body, turned_labels, columns, n_labels, across)
    return Grid(column_paths(head, columns, n_labels, across, down), read, n_labels) if read.rows else None


def _parts(rows: list[Row], across: list[Rule], region: Region) -> list[tuple[list[Row], list[Row]]]:
    """Header and body, once more for each header that stands between rows of values."""
    n_head = _count_header_rows(rows, across, region)
    parts = [(rows[:n_head], [])]
    rest = rows[n_head:]
    first_texts = {cell.text for row in rows[:n_head] for cell in row}
    is_numeric = sum(map(_has_values, rest)) > len(rest) / 2
    index = 0
    while index < len(rest):
        end = index
        while end < len(rest) and (not _has_values(rest[end]) or _repeats(rest[end], first_texts)):
            end += 1
        run = rest[index:end]
        is_header = any(_repeats(row, first_texts) for row in run) or (
            is_numeric and any(_is_header_like(row, rest) for row in run) and _is_ruled_off(rest, index, end, across)
        )
        if is_header and is_numeric and end < len(rest) and any(map(_has_values, parts[-1][1])):
            ruled = [i for i in range(index, end) if _rule_between(rest[i - 1], rest[i], across)]
            start = ruled[0] if ruled else index
            stop = end
            while len(rest[stop - 1]) == 1 and stop - 1 > start:
                stop -= 1
            parts[-1][1].extend(rest[index:start])
            parts.append((rest[start:stop], rest[stop:end]))
        else:
            parts[-1][1].extend(run)
        parts[-1][1].extend(rest[end : end + 1])
        index = end + 1
    return parts


def _repeats(row: Row, texts: set[str]) -> bool:
    return len(row) > 2 and sum(cell.text in texts for cell in row) >= max(3, len(row) - 1)


def _is_header_like(row: Row, rows: list[Row]) -> bool:
    return len(row) >= max(3, max(map(len, rows)) // 2) and not any(is_blank(cell.text) for cell in row)


def _is_ruled_off(rows: list[Row], start: int, end: int, across: list[Rule]) -> bool:
    return (
        0 < start < end < len(rows)
        and _rule_between(rows[start - 1], rows[start], across)
        and _rule_between(rows[end - 1], rows[end], across)
    )


def _rule_between(upper: Row, lower: Row, across: list[Rule]) -> bool:
    top, bottom = height_of(upper), height_of(lower)
    return any(top < rule.at < bottom for rule in across)


def _has_values(row: Row) -> bool:
    cells = row[1:] or row
    return sum(is_value(cell.text) for cell in cells) >= max(1, 0.3 * sum(not is_blank(cell.text) for cell in cells))


def _count_header_rows(rows: list[Row], across: list[Rule], region: Region) -> int:
    width = region.right - region.left
    heights = [height_of(row) for row in rows]
    ruled = [
        index
        for index in range(1, min(len(rows), _MOST_HEADER_LINES + 1))
        if _ruled_length(across, heights[index - 1], heights[index]) > 0.93 * width
        and any(len(row) > 1 for row in rows[:index])
    ]
    first_values = next(
        (i for i, row in enumerate(rows) if len(row) > 1 and _has_values(row) and not _is_scale(i, rows, ruled)), None
    )
    if first_values is None or first_values > _MOST_HEADER_LINES:
        count = ruled[0] if ruled else 1
    elif before := [index for index in ruled if index <= first_values]:
        count = before[0]
        # Under a rule across the whole table, a second level of headers has no label of its own or leaves few cells above.
        for index in [*before[1:], first_values]:
            if any(len(row) > 1 for row in rows[count:index]) and (
                index in before or max(map(len, rows[count:index])) > max(map(len, rows[:count]))
            ):
                if (
                    max(map(len, rows[count:index])) > max(map(len, rows[:count]))
                    or rows[count][0].x0 > rows[first_values][0].x1
                ):
                    count = index
    else:
        count = first_values
    while count > 1 and len(rows[count - 1]) == 1 and _is_band(rows, count - 1, ruled):
        count -= 1
    return count


def _is_band(rows: list[Row], index: int, ruled: list[int]) -> bool:
    return index in ruled or (
        index + 1 not in ruled and height_of(rows[index]) - height_of(rows[index - 1]) > 1.3 * rows[index][0].size
    )


def _ruled_length(across: list[Rule], top: float, bottom: float) -> float:
    between = [rule for rule in across if top < rule.at < bottom]
    return max((sum(r.end - r.start for r in between if abs(r.at - rule.at) < 1) for rule in between), default=0)


def _is_scale(index: int, rows: list[Row], ruled: list[int]) -> bool:
    """A header row of settings, such as 1% 5% 10%, and not the first row of results."""
    row = rows[index]
    if index == len(rows) - 1:
        return False
    if ruled and index < ruled[0]:
        return ruled[0] <= 4 and (index == 0 or ruled[0] < len(rows) - ruled[0] + 2)
    if index == 0:
        return not is_value(row[0].text) and _is_stepped(row) or not any(_MEASURED.search(cell.text) for cell in row)
    widest = max(map(len, rows[index + 1 :]))
    has_finer_columns = max(map(len, rows[:index])) < min(len(row), widest - 1)
    return has_finer_columns and (
        _is_stepped(row) or (index + 1 in ruled and row[0].x0 > min(r[0].x1 for r in rows[index + 1 :]))
    )


def _is_stepped(row: Row) -> bool:
    """Values that only rise, or a run of them that repeats."""
    texts = [cell.text for cell in row if is_value(cell.text)]
    numbers = [float(found[0]) for text in texts if (found := re.search(r"\d*\.?\d+", text))]
    period = len(set(numbers))
    is_round = all(len(f"{number:g}".replace(".", "").strip("0")) <= 2 for number in numbers) and not any(
        re.search(r"\.\d+0\b", text) for text in texts
    )
    return (
        period > 1
        and numbers == (numbers[:period] * len(numbers))[: len(numbers)]
        and (len(numbers) >= 2 * period or (is_round and period > 2 and numbers[:period] == sorted(numbers[:period])))
    )
