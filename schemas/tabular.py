"""Reads CSV and TSV files as spreadsheets save them, for any command that takes a table."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from .errors import AttackbaseError

# The tab is first so that it wins for a single column, whose cells may hold bare commas.
_DELIMITERS = "\t,;|"
_HEADER_SEARCH_LINES = 50


class UnreadableFileError(AttackbaseError):
    """The whole file cannot be used. The message gives the cause and leaves the file's name to the caller."""


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int  # where the row begins, from 1
    cells: dict[str, str]  # by the caller's column names; empty cells are left out


@dataclass(slots=True)
class Table:
    delimiter: str
    columns: list[str]  # the caller's columns that the header has
    other_headers: list[str]
    header_line: int
    rows: list[TableRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # rows that were left out


def read_text(path: Path, max_mb: float) -> str:
    """The file's text, with `\\n` between lines."""
    try:
        megabytes = path.stat().st_size / 1e6
        if not path.is_file():
            raise UnreadableFileError("it is not a regular file")
        if megabytes > max_mb:
            raise UnreadableFileError(f"it has {megabytes:.3g} MB, and the limit is {max_mb:g}: split it")
        content = path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"it cannot be read: {error.strerror}") from error
    if not content:
        return ""  # which the detector would report as undecodable
    # A byte-order mark decides, else the first of these that fits.
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        line = text and text.count("\n", 0, text.index("\0")) + 1
        sign = f" (line {line} has a NUL character)" if line else ""
        raise UnreadableFileError(f"it is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8{sign}")
    return io.StringIO(text.lstrip("\ufeff"), newline=None).read().rstrip("\x1a")


def read_table(text: str, columns: Mapping[str, Sequence[str]], needs_one_of: Collection[str]) -> Table:
    """`columns` gives each column's other headers, best first; a row takes the best one that it has filled in.

    Case, spaces and punctuation in a header do not matter.
    """
    lines = io.StringIO(text, newline=None).readlines()
    delimiter, header_line, header = _find_header(lines, columns, needs_one_of)
    places = _places(header, columns)
    used = {at for ats in places.values() for at in ats}
    other_headers = [name for at, name in enumerate(header) if name and at not in used]
    table = Table(delimiter, list(places), other_headers, header_line)
    for line, cells in _records(lines, delimiter):
        if line <= header_line or cells == header:
            continue
        if any(cells[len(header) :]):
            cause = f"it has {len(cells)} cells and the header {len(header)}: check its quotation marks"
            table.problems.append(Problem(line, cause))
            continue
        cells += [""] * (len(header) - len(cells))
        filled = {name: next(filter(None, (cells[at] for at in ats)), "") for name, ats in places.items()}
        table.rows.append(TableRow(line, {name: value for name, value in filled.items() if value}))
    return table


def _find_header(
    lines: list[str], columns: Mapping[str, Sequence[str]], needs_one_of: Collection[str]
) -> tuple[str, int, list[str]]:
    """The delimiter and the row that together name the most columns."""
    best, n_best = None, 0
    for delimiter in _DELIMITERS:
        for line, cells in islice(_records(lines, delimiter), _HEADER_SEARCH_LINES):
            places = _places(cells, columns)
            if len(places) > n_best and not places.keys().isdisjoint(needs_one_of):
                best, n_best = (delimiter, line, cells), len(places)
    if best is None:
        wanted = " or ".join(f"'{name}'" for name in needs_one_of)
        raise UnreadableFileError(f"no header with a column {wanted} is in its first {_HEADER_SEARCH_LINES} rows")
    return best


def _places(header: list[str], columns: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    keys = list(map(_header_key, header))
    places = {
        name: [at for wanted in map(_header_key, (name, *others)) for at, key in enumerate(keys) if key == wanted]
        for name, others in columns.items()
    }
    return {name: ats for name, ats in places.items() if ats}


def _header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its first line."""
    at = 0
    while at < len(lines):
        rest = (lines[number] for number in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, n_lines = next(reader), reader.line_num
        except csv.Error:
            # A stray quotation mark is text, or it would swallow the rows below.
            cells, n_lines = _split_loosely(lines[at], delimiter), 1
        if any(cells := [cell.strip() for cell in cells]):
            yield at + 1, cells
        at += n_lines


def _split_loosely(line: str, delimiter: str) -> list[str]:
    """IEEE Xplore quotes every cell, and does not double the quotation marks inside one."""
    text, joint = line.strip(), f'"{delimiter}"'
    return text[1:-1].split(joint) if text[0] == text[-1] == '"' and joint in text else line.split(delimiter)
