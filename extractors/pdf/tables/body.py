"""The lines under the header as rows of cells, each with its path of band, groups and labels."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from .columns import Column, column_of, is_blank, is_value, touched
from .groups import labels_by_row
from .layout import Phrase, Row, Rule, height_of, joined

_SETTING = re.compile(
    r"(?:[εϵ𝜖𝜀αβγλσρτηδκ𝛼𝛽𝛾𝜆𝜎𝜌𝜏𝜂𝛿kKnNmMTp𝑘𝑛𝑁]|(?i:eps(?:ilon)?|budget|(?:poison\w*|injection|pruning) (?:rate|ratio)|threshold))\s*(?:\(.*\))?"
)
_SECOND_LINE = re.compile(r"\(?(?:±|\+/-).*|\(.*\)|\[.*\]")
_WRAP_STEP = 1.3  # in font sizes


@dataclass(slots=True)
class Body:
    rows: list[dict[int, Phrase]]  # by column
    paths: list[tuple[str, ...]]


def count_label_columns(lines: list[Row], columns: list[Column], headers: list[tuple[str, ...]]) -> int:
    texts: list[list[str]] = [[] for _ in columns]
    for line in lines:
        for cell in line:
            if len(touched(cell, columns)) == 1 and not is_blank(cell.text):
                texts[column_of(cell, columns)].append(cell.text)
    is_numeric = [bool(own) and sum(map(is_value, own)) >= len(own) / 2 for own in texts]
    if not any(is_numeric[1:]):
        return 1
    fullest = max(map(len, texts))
    count = 0
    for index in range(len(columns) - 1):
        if not any(is_numeric[index + 1 :]):
            break
        is_setting = bool(headers[index]) and bool(_SETTING.fullmatch(headers[index][-1]))
        is_row_number = index == 0 and (
            not any("." in text or "%" in text for text in texts[0])
            or len(texts[0]) < fullest
            or len(set(texts[0])) == len(texts[0])
        )
        if is_numeric[index] and not is_setting and not is_row_number:
            break
        count = index + 1
    return max(count, 1)


def read_body(lines: list[Row], turned: Row, columns: list[Column], n_labels: int, across: list[Rule]) -> Body:
    bands = [line[0] for line in lines if _is_band(line, lines, columns, n_labels, across)]
    lines = [line for line in lines if line[0] not in bands]
    labels: list[Row] = [[] for _ in range(n_labels)]
    data: list[dict[int, Phrase]] = []
    for line in [*lines, *([word] for word in turned)]:
        values: dict[int, Phrase] = {}
        for cell in line:
            column = column_of(cell, columns)
            if (first := min(touched(cell, columns), default=column)) < n_labels and not (
                column >= n_labels and is_value(cell.text)
            ):
                labels[first].append(cell)
            else:
                values[column] = joined([values[column], cell]) if column in values else cell
        if values:
            data.append(values)
    rows = _rows(sorted(data, key=_height), labels, across)
    heights = [_height(row) for row in rows]
    paths: list[list[str]] = [[band.text for band in bands if band.y < y][-1:] for y in heights]
    breaks = [band.y for band in bands]
    for index, own in enumerate(labels):
        ruled = [rule.at for rule in across if rule.covers(columns[index].x)]
        is_innermost = not any(len(inner) >= len(rows) * 0.8 for inner in labels[index + 1 :])
        shared = labels_by_row(own, heights, breaks + ruled, is_innermost)
        if not is_innermost and _is_ruled_by_row(ruled, heights) and None in shared:
            shared = labels_by_row(own, heights, breaks, is_innermost)
        seen = None
        for row, path, label in zip(rows, paths, shared, strict=True):
            if label:
                path.append(label.text)
                if label is not seen:
                    row[index] = seen = label
        if len(own) < len(rows):
            breaks += [
                (a + b) / 2
                for (a, upper), (b, lower) in pairwise(zip(heights, shared, strict=True))
                if upper is not lower
            ]
    return Body(rows, [tuple(path) for path in paths])


def _is_ruled_by_row(ruled: list[float], heights: list[float]) -> bool:
    return all(any(a < y < b for y in ruled) for a, b in pairwise(heights))


def _height(row: dict[int, Phrase]) -> float:
    return median(cell.y for cell in row.values())


def _is_band(line: Row, lines: list[Row], columns: list[Column], n_labels: int, across: list[Rule]) -> bool:
    """A line of its own that names the rows under it."""
    cell = line[0]
    if len(line) > 1 or is_value(cell.text) or is_blank(cell.text) or line is lines[-1]:
        return False
    others = [height_of(other) for other in lines if other is not line]
    above = max((y for y in others if y < cell.y), default=None)
    below = min((y for y in others if y > cell.y), default=cell.y)
    if min(abs(y - cell.y) for y in others) < 0.85 * cell.size:
        return False
    is_under_rule = above is None or any(above < r.at < cell.y and r.covers(cell.x) for r in across)
    is_over_rule = any(cell.y < r.at < below and r.covers(cell.x) for r in across)
    reach = touched(cell, columns)
    if len(reach) > 1 and reach[-1] >= n_labels:
        return True
    if is_under_rule and is_over_rule:
        return True
    if not reach or reach[0] >= n_labels:
        is_centred = abs(cell.x - (columns[0].x0 + columns[-1].x1) / 2) < 1.5 * cell.size
        return (is_under_rule and (is_centred or not reach)) or (is_centred and not reach)
    following = lines[lines.index(line) + 1]
    has_label = column_of(following[0], columns) == reach[0] and len(following) > 1
    is_set_apart = following[0].x0 - cell.x0 > cell.size / 2 and abs(following[0].x - cell.x) > 1
    is_styled = _style(cell) != _style(following[0]) and any(_style(cell))
    return (
        reach[0] == 0
        and has_label
        and (is_styled or is_set_apart or (is_under_rule and following[0].text[0].isupper()))
    )


def _style(cell: Phrase) -> tuple[bool, bool]:
    return cell.words[0].is_bold, cell.words[0].is_italic


def _rows(lines: list[dict[int, Phrase]], labels: list[Row], across: list[Rule]) -> list[dict[int, Phrase]]:
    """Lines that only carry on the cells above join them; a value set between rows goes to the nearest."""
    rows: list[dict[int, Phrase]] = []
    strays = [line for line in lines if _is_between_rows(line, lines)]
    last = None
    for line in lines:
        if line in strays:
            continue
        if last and _carries_on(line, last, rows[-1], labels, across):
            _add(rows[-1], line)
        else:
            rows.append(dict(line))
        last = line
    heights = [_height(row) for row in rows]
    for line in strays:
        y = _height(line)
        _add(rows[min(range(len(rows)), key=lambda i: abs(heights[i] - y + 0.5))], line)
    return rows


def _is_between_rows(line: dict[int, Phrase], lines: list[dict[int, Phrase]]) -> bool:
    y, size = _height(line), max(cell.size for cell in line.values())
    near = [other for other in lines if other is not line and abs(next(iter(other.values())).y - y) < 0.95 * size]
    return any(len(other) > len(line) and not other.keys() & line.keys() for other in near)


def _add(row: dict[int, Phrase], line: dict[int, Phrase]) -> None:
    for column, cell in line.items():
        row[column] = joined(sorted([row[column], cell], key=lambda part: part.y)) if column in row else cell


def _carries_on(
    line: dict[int, Phrase], last: dict[int, Phrase], row: dict[int, Phrase], labels: list[Row], across: list[Rule]
) -> bool:
    y, above = _height(line), _height(last)
    cells = list(line.values())
    size = max(cell.size for cell in [*cells, *last.values()])
    if y - above > 1.7 * size or any(above < rule.at < y and rule.covers(cells[0].x) for rule in across):
        return False
    own_labels = [label for label in labels[-1] if abs(label.y - y) < 0.3 * size]
    if all(cell.text.lstrip("(").startswith("±") for cell in cells) or all(
        cell.text.endswith("±") for cell in last.values()
    ):
        return True
    if all(_SECOND_LINE.fullmatch(cell.text) for cell in cells):
        return line.keys() <= row.keys() and not all(_SECOND_LINE.fullmatch(cell.text) for cell in last.values())
    if any(is_value(cell.text) or is_blank(cell.text) for column, cell in line.items() if column in row):
        return False
    is_new = any(not label.text[0].islower() and label.text[0] not in "([" for label in own_labels)
    return not is_new and y - above < _WRAP_STEP * size
