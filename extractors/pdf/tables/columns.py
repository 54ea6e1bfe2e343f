"""Words into cells, and cells into columns."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .layout import WORD_GAP, Phrase, Row, Rule, joined, overlap

_VALUE = re.compile(
    r"[\s(\[<>≤≥≈∼~±+−–\-↑↓▲▼$*∗†]*(?:\d|\.\d)(?:[^A-Za-z]|[eE][-−+]?\d)*(?:[A-Za-z]{1,3}\b[^A-Za-z]*){0,2}"
)
_NAME_WITH_DIGITS = re.compile(r"\[[\d, –-]+\]|\d+-?[A-Z]{2,}.*|\d+-[A-Za-z].*|\dD\b.*")
_BLANK = re.compile(r"[-–—−/×✓✗✔✘∅]+|[Nn]/?[Aa]\.?")
_WHOLE_NUMBER = re.compile(r"[-−+]?(?:\d+(?:,\d{3})*\.?\d*|\.\d+)%?(?:±[\d.]+%?|\(.*\))?[*∗†]*")
_NUMBER_END = re.compile(r".*[\d%)]")
_SPREAD = re.compile(r"\(?(?:±|\+/-)")
_CHANGE = re.compile(r"[(\[][-−+↑↓▲▼±]?\s?[\d.]|[↑↓▲▼]\s?[\d.]*%?$|%$")
_LINK_GAP = 1.6  # in font sizes: aligned `±` signs stand further from their numbers than a space


@dataclass(slots=True, eq=False)
class Column:
    x0: float
    x1: float

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2


def is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text)) and not _NAME_WITH_DIGITS.fullmatch(text)


def is_blank(text: str) -> bool:
    """A dash or a tick: it stands for a value."""
    return bool(_BLANK.fullmatch(text))


def cells_of(row: Row, down: list[Rule]) -> Row:
    walls = [rule.at for rule in down if rule.covers(row[0].y)]
    groups = [[row[0]]]
    for last, word in pairwise(row):
        is_walled = any(last.x < wall < word.x and last.x1 - 1.5 < wall < word.x0 + 1.5 for wall in walls)
        if not is_walled and _reads_on(last, word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [joined(group) for group in groups]


def _reads_on(last: Phrase, word: Phrase) -> bool:
    gap = (word.x0 - last.x1) / max(word.size, last.size)
    if last.text.endswith("±") or (_SPREAD.match(word.text) and _NUMBER_END.fullmatch(last.text)):
        return gap < _LINK_GAP
    if _WHOLE_NUMBER.fullmatch(word.text) and _WHOLE_NUMBER.fullmatch(last.text):
        return gap < 0.3 and bool(re.fullmatch(r"\d{1,3} \d{3}", f"{last.text} {word.text}"))
    if _CHANGE.match(word.text) and _NUMBER_END.fullmatch(last.text):
        return gap < 0.85
    return gap <= WORD_GAP


def find_columns(rows: list[Row]) -> list[Column]:
    """Cells of the fullest rows found the columns; a cell that reaches into two of them widens neither."""
    columns: list[Column] = []
    for cell in (cell for row in sorted(rows, key=len, reverse=True) if len(row) > 1 or not columns for cell in row):
        _place(cell, columns)
    for row in rows:
        if len(row) == 1 and row[0].x1 < columns[0].x0:
            _place(row[0], columns)
    return _without_strays(columns, rows)


def _place(cell: Phrase, columns: list[Column]) -> None:
    hit = [column for column in columns if overlap(column.x0, column.x1, cell.x0, cell.x1) > 0]
    if not hit:
        columns.append(Column(cell.x0, cell.x1))
        columns.sort(key=lambda column: column.x0)
    elif len(hit) == 1:
        hit[0].x0, hit[0].x1 = min(hit[0].x0, cell.x0), max(hit[0].x1, cell.x1)


def _without_strays(columns: list[Column], rows: list[Row]) -> list[Column]:
    """A value centred between two columns, in rows that fill neither, spans them and is no column."""
    filled = [{index for cell in row for index in touched(cell, columns)} for row in rows]
    kept = columns[:1]
    for index in range(1, len(columns)):
        own = [row for row in filled if index in row]
        is_between = 1 < index < len(columns) - 1 and not any({index - 1, index + 1} & row for row in own)
        if not (is_between and len(own) < len(rows) / 2):
            kept.append(columns[index])
    return kept


def touched(cell: Phrase, columns: list[Column]) -> list[int]:
    return [index for index, column in enumerate(columns) if overlap(column.x0, column.x1, cell.x0, cell.x1) > 0]


def column_of(cell: Phrase, columns: list[Column]) -> int:
    return max(range(len(columns)), key=lambda i: overlap(columns[i].x0, columns[i].x1, cell.x0, cell.x1))


def split_at_gutters(cell: Phrase, words: Row, columns: list[Column]) -> Row:
    """Tight columns leave less than a space between cells: part them where every word keeps to one column."""
    own = [word for word in words if word.words[0] in cell.words]
    if len(own) < 2 or len(touched(cell, columns)) < 2:
        return [cell]
    groups = [[own[0]]]
    for last, word in pairwise(own):
        is_wide = word.x0 - last.x1 > 0.38 * word.size or is_value(word.text)
        is_linked = last.text[-1] in "±/=" or word.text[0] in "±/="
        if is_wide and not is_linked and column_of(last, columns) != column_of(word, columns):
            groups[-1:] = [groups[-1], [word]]
        else:
            groups[-1].append(word)
    parts = [joined(group) for group in groups]
    return parts if all(len(touched(part, columns)) == 1 for part in parts) else [cell]
