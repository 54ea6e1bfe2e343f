"""The lines under the header as rows of cells, each with its path of band, groups and labels."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from .columns import Column, column_of, touched
from .groups import Shared, labels_by_row
from .layout import Phrase, Row, Ruling, height_of, joined
from .values import is_blank, is_value

_SECOND_LINE = re.compile(r"\(?(?:±|\+/-).*|\(.*\)|\[.*\]")
_DASH = re.compile(r"[-–—−/]+")
_ADDITION = re.compile(r"\+ ?[^\W\d]")
_LONGEST_NAME = 40
# In font sizes.
_WRAP_STEP = 1.3
_SECOND_LINE_STEP = 1.7
_OWN_LINE = 0.85  # a line nearer than this to another stands between two rows

Cells = dict[int, Phrase]  # by column


@dataclass(slots=True)
class Body:
    rows: list[Cells]
    paths: list[tuple[str, ...]]

    def tell_rows_apart(self, n_labels: int, settings: set[int]) -> None:
        """Where rows share a path, a column of names or settings further right completes it."""
        for column in sorted({column for row in self.rows for column in row if column >= n_labels}):
            if len(set(self.paths)) == len(self.paths):
                return
            texts = [row[column].text if column in row else "" for row in self.rows]
            are_names = all(
                0 < len(text) < _LONGEST_NAME and not is_value(text) and not is_blank(text) for text in texts
            )
            has_values = any(is_value(cell.text) for row in self.rows for other, cell in row.items() if other > column)
            if has_values and (are_names or column in settings):
                self.paths = [(*path, text) if text else path for path, text in zip(self.paths, texts, strict=True)]


def find_bands(lines: list[Row], columns: list[Column], n_labels: int, ruling: Ruling) -> Row:
    """Lines of their own that name the rows under them."""
    repeated = _lines_over_repeated_rows(lines)
    return [
        line[0]
        for index, line in enumerate(lines[:-1])
        if index in repeated or _is_band(index, lines, columns, n_labels, ruling)
    ]


def _lines_over_repeated_rows(lines: list[Row]) -> set[int]:
    """Lone words in plain type are bands too, when the same row label starts anew under each of them."""
    under: dict[str, list[int]] = {}
    for index, (line, following) in enumerate(pairwise(lines)):
        cell, label = line[0], following[0]
        is_lone = len(line) == 1 and not (is_value(cell.text) or is_blank(cell.text))
        neighbours = [lines[index - 1], following] if index else [following]
        has_own_line = all(abs(height_of(other) - cell.y) >= _OWN_LINE * cell.size for other in neighbours)
        if is_lone and has_own_line and len(following) > 1 and not is_value(label.text):
            under.setdefault(label.text, []).append(index)
    # A group's label centred beside its rows looks the same, but never stands above the first row.
    return {
        index
        for indexes in under.values()
        if indexes[0] == 0 and len({lines[index][0].text for index in indexes}) > 1
        for index in indexes
    }


def read_body(lines: list[Row], bands: Row, columns: list[Column], n_labels: int, ruling: Ruling) -> Body:
    labels, data = _sorted_out([line for line in lines if line[0] not in bands], columns, n_labels)
    rows = _rows(sorted(data, key=_height), labels[-1] if labels else [], ruling)
    heights = [_height(row) for row in rows]
    paths = [_bands_over(y, bands, heights) for y in heights]
    breaks = [band.y for band in bands]
    for index, own in enumerate(labels):
        ruled = [rule.at for rule in ruling.across if rule.covers(columns[index].x)]
        inner = labels[index + 1] if index + 1 < n_labels else []
        shared = labels_by_row(own, inner, heights, breaks + ruled)
        if None in shared and all(any(a < y < b for y in ruled) for a, b in pairwise(heights)):
            shared = labels_by_row(own, inner, heights, breaks)  # a rule under every row ends no group
        for row, path, names, label, above in zip(rows, paths, _names(shared), shared, [None, *shared], strict=False):
            path += names
            if label and label is not above:
                row[index] = label
        if len(set(shared)) < len(rows):
            breaks += [
                (a + b) / 2
                for (a, upper), (b, lower) in pairwise(zip(heights, shared, strict=True))
                if upper is not lower
            ]
    return Body(rows, [tuple(path) for path in paths])


def _names(labels: Shared) -> list[list[str]]:
    """What each row's label adds to its path. "+ Momentum" builds on the last label with no plus sign."""
    names, base = [], []
    for label in labels:
        if not label or _DASH.fullmatch(label.text):
            names.append([])
        elif _ADDITION.match(label.text):
            names.append([*base, label.text])
        else:
            names.append(base := [label.text])
    return names


def _sorted_out(lines: list[Row], columns: list[Column], n_labels: int) -> tuple[list[Row], list[Cells]]:
    """The labels by column, and the other cells by line."""
    labels: list[Row] = [[] for _ in range(n_labels)]
    data = []
    for line in lines:
        values: Cells = {}
        for cell in line:
            column = column_of(cell, columns)
            first = min(touched(cell, columns), default=column)
            if first < n_labels and not (column >= n_labels and is_value(cell.text)):
                labels[first].append(cell)
            else:
                values[column] = joined([values[column], cell]) if column in values else cell
        if values:
            data.append(values)
    return labels, data


def _bands_over(y: float, bands: Row, heights: list[float]) -> list[str]:
    """The nearest band, after the last one that stood directly over another."""
    over = [band for band in bands if band.y < y]
    outer = [a for a, b in pairwise(over) if not any(a.y < height < b.y for height in heights)]
    return [band.text for band in outer[-1:] + over[-1:]]


def _height(row: Cells) -> float:
    return median(cell.y for cell in row.values())


def _is_band(index: int, lines: list[Row], columns: list[Column], n_labels: int, ruling: Ruling) -> bool:
    cell, following = lines[index][0], lines[index + 1]
    if len(lines[index]) > 1 or is_blank(cell.text):
        return False
    above = height_of(lines[index - 1]) if index else None
    below = height_of(following)
    if below - cell.y < _OWN_LINE * cell.size or (above and cell.y - above < _OWN_LINE * cell.size):
        return False
    is_under_rule = above is None or ruling.parts(above, cell.y, cell.x)
    reach = touched(cell, columns)
    if is_value(cell.text):
        return False
    if (len(reach) > 1 and reach[-1] >= n_labels) or (is_under_rule and ruling.parts(cell.y, below, cell.x)):
        return True
    if not reach or reach[0] >= n_labels:
        middles = ((columns[first].x0 + columns[-1].x1) / 2 for first in (0, n_labels))
        is_centred = any(abs(cell.x - middle) < 1.5 * cell.size for middle in middles)
        is_among_values = sum(is_value(other.text) for other in following) >= len(following) / 2
        return (is_under_rule and not reach) or (is_centred and is_among_values)
    label = following[0]
    has_label = len(following) > 1 and column_of(label, columns) < n_labels
    is_indented = label.x0 - cell.x0 > cell.size / 2 and abs(label.x - cell.x) > 1
    is_styled = _style(cell) != _style(label) and any(_style(cell))
    is_own_column = has_label and column_of(label, columns) == reach[0]
    is_set_off = is_styled or is_indented or (is_under_rule and label.text[0].isupper())
    return reach[0] == 0 and is_own_column and is_set_off


def _style(cell: Phrase) -> tuple[bool, bool]:
    return cell.words[0].is_bold, cell.words[0].is_italic


def _rows(lines: list[Cells], labels: Row, ruling: Ruling) -> list[Cells]:
    """Lines that only carry on the cells above join them; a value set between rows goes to the nearest."""
    rows: list[Cells] = []
    strays = [line for index, line in enumerate(lines) if _is_between_rows(line, lines[max(0, index - 2) : index + 3])]
    last = None
    for line in lines:
        if line in strays:
            continue
        if last and _carries_on(line, last, rows[-1], labels, ruling):
            _add(rows[-1], line)
        else:
            rows.append(dict(line))
        last = line
    heights = [_height(row) for row in rows]
    for line in strays:
        y = _height(line) - 0.5  # of two rows equally near, the upper
        _add(rows[min(range(len(rows)), key=lambda index: abs(heights[index] - y))], line)
    return rows


def _is_between_rows(line: Cells, neighbours: list[Cells]) -> bool:
    y, size = _height(line), max(cell.size for cell in line.values())
    near = [other for other in neighbours if abs(_height(other) - y) < 0.95 * size]
    return any(len(other) > len(line) and not other.keys() & line.keys() for other in near)


def _add(row: Cells, line: Cells) -> None:
    for column, cell in line.items():
        row[column] = joined(sorted([row[column], cell], key=lambda part: part.y)) if column in row else cell


def _carries_on(line: Cells, last: Cells, row: Cells, labels: Row, ruling: Ruling) -> bool:
    y, above = _height(line), _height(last)
    cells = list(line.values())
    size = max(cell.size for cell in [*cells, *last.values()])
    if y - above > _SECOND_LINE_STEP * size or ruling.parts(above, y, cells[0].x):
        return False
    if all(cell.text.endswith("±") for cell in last.values()):
        return True
    if all(_SECOND_LINE.fullmatch(cell.text) for cell in cells):
        return line.keys() <= row.keys() and not all(_SECOND_LINE.fullmatch(cell.text) for cell in last.values())
    if any(is_value(cell.text) or is_blank(cell.text) for column, cell in line.items() if column in row):
        return False
    own_labels = [label for label in labels if abs(label.y - y) < 0.3 * size]
    is_new = any(not label.text[0].islower() and label.text[0] not in "([" for label in own_labels)
    return not is_new and y - above < _WRAP_STEP * size
