"""Reads a CSV file of one's own results into typed rows, and names the row and column of each fault."""

import csv
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..extractors.rates import METRICS_WITH_CLEAN_VALUE
from ..schemas.columns import PRINTED_NAMES
from ..schemas.errors import AttackbaseError, UsageError
from ..schemas.relations import OWN_MEASUREMENTS
from ..schemas.tabular import Table, TableRow, UnreadableFileError, read_table, read_text
from ..schemas.text import nearest, word_key
from ..schemas.vocabulary import Metric
from ..warehouse.engine import Row
from .conditions import read_amount
from .user_values import read_field, read_number, read_spread, share_of

MAX_MB = 10

_FILLED_BY_IMPORT = ("measurement_id", "origin", "source", "objective", "printed", "number", "run_id")
_COLUMNS = {
    column.name: column
    for column in OWN_MEASUREMENTS.columns
    if column.name not in _FILLED_BY_IMPORT and column not in PRINTED_NAMES
}
_ALIASES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_HEADERS = {name: _ALIASES.get(name, []) for name in _COLUMNS}
_RESULTS = ("success_rate", "value", "clean_value")  # of the first two, the later one is what was printed
_SHARES = (*_RESULTS, "poison_rate")
_NUMBERS = (*_RESULTS, *(name for name, column in _COLUMNS.items() if column.bounds and name not in _RESULTS))
_PERCENT_WORDS = ("percent", "in percent", "percentage", "pct", "in %")
_SPELLINGS = {
    name: [
        f"{header} {unit}"
        for header in (name, *others)
        for unit in ("", *(_PERCENT_WORDS if name in (*_SHARES, "spread") else ()))
    ]
    for name, others in _HEADERS.items()
}
_IN_PERCENT = re.compile(r"[%％]|per ?cent|pct", re.IGNORECASE)
_NO_VALUE = {"-", "–", "—", "n/a", "#n/a", "na", "nan", "null"}
_MISSPELT_LIKENESS = 0.82
# Without these columns a rate changes or joins the wrong pool, so a header that may be one is an error.
_LOOKS_LIKE = {
    "defence": re.compile("defen[cds]|adv(ersarial(ly)?)?train"),
    "mode": re.compile("physical"),
    "clean_value": re.compile("clean(?!label)|baseline|benign|(natural|standard|original)acc"),
}


@dataclass(frozen=True, slots=True)
class Fault:
    row: int
    column: str | None
    problem: str

    def __str__(self) -> str:
        return f"row {self.row}{f', column {self.column!r}' if self.column else ''}: {self.problem}"


@dataclass(slots=True)
class ResultsFile:
    headers: dict[str, str]  # as the file spells them
    unused_headers: list[str]
    rows: dict[int, Row] = field(default_factory=dict)  # those whose cells could be read, by line
    faults: list[Fault] = field(default_factory=list)

    def header_of(self, column: str | None) -> str | None:
        return column and self.headers.get(column, column)


def read_results(path: Path, system: str | None) -> ResultsFile:
    try:
        text = read_text(path, MAX_MB)
        table = read_table(text, _SPELLINGS, needs_one_of=["family"])
        if not table.rows and not table.problems:
            raise UnreadableFileError("it has a header and no results")
        lines = text.split("\n")
        header = _header_cells(lines, table)
        file = ResultsFile(_headers(header, table), table.other_headers)
        _check_columns(table, system)
    except UnreadableFileError as error:
        raise AttackbaseError(f"nothing was imported from {path}: {error}") from error
    file.faults += [Fault(problem.line, None, problem.cause) for problem in table.problems]
    for row in table.rows:
        if table.delimiter == "," and _has_split_number(row, lines[row.line - 1], len(header)):
            problem = "it has more cells than the header, so a decimal comma may have split a number: write a point"
            file.faults.append(Fault(row.line, None, problem))
        else:
            _read_row(file, row, system)
    file.faults += _shares_under_percent_header(file, table)
    file.faults += _gaps_in_clean_values(file)
    return file


def _header_cells(lines: list[str], table: Table) -> list[str]:
    """The header as it was written, since a percent sign in it sets the scale."""
    first_line = min(row.line for row in (*table.rows[:1], *table.problems[:1]))
    above = lines[: first_line - 1]
    records = csv.reader((f"{line}\n" for line in above), delimiter=table.delimiter, skipinitialspace=True)
    return max(records, key=lambda cells: len(set(map(_column_of, cells)) - {None}))


def _column_of(header: str) -> str | None:
    return next((name for name, spellings in _SPELLINGS.items() if word_key(header) in map(word_key, spellings)), None)


def _headers(cells: list[str], table: Table) -> dict[str, str]:
    headers: dict[str, str] = {}
    for cell in cells:
        name = _column_of(cell)
        if name in headers:
            raise UnreadableFileError(f"the columns {headers[name]!r} and {cell!r} both give the {name}: keep one")
        if name:
            headers[name] = " ".join(cell.split())
    if headers.keys() != set(table.columns):
        raise UnreadableFileError("a quotation mark in or above its header is never closed")
    return headers


def _check_columns(table: Table, system: str | None) -> None:
    absent = {word_key(each): name for name in _HEADERS if name not in table.columns for each in _SPELLINGS[name]}
    needed = [name for name in _LOOKS_LIKE if name not in table.columns]
    needed = [name for name in needed if name != "clean_value" or "metric" in table.columns]
    needed = [name for name in needed if name != "defence" or "defence_name" not in table.columns]
    for header in table.other_headers:
        if header in OWN_MEASUREMENTS.column_names:
            continue  # from an export
        # Passing over 'defnce' would store defended results as undefended.
        similar = nearest(word_key(header), absent, cutoff=_MISSPELT_LIKENESS)
        meant = [absent[key] for key in similar] + [
            name for name in needed if _LOOKS_LIKE[name].search(word_key(header))
        ]
        if meant:
            raise UnreadableFileError(
                f"the column {header!r} is unknown: name it '{meant[0]}' if it is that, or else unlike it"
            )
    if "success_rate" not in table.columns and not {"metric", "value"} <= set(table.columns):
        raise UnreadableFileError("it needs a column 'success_rate', or the columns 'metric' and 'value'")
    named = {row.cells["system"] for row in table.rows if "system" in row.cells}
    if system is None and not named:
        raise UsageError("say whose results these are, with --system NAME or a column 'system'")
    if system and len(named) > 1:
        raise UsageError(f"the file names {len(named)} systems, which --system would merge into one: leave it out")


def _has_split_number(row: TableRow, line: str, n_headers: int) -> bool:
    """`0,85` without quotation marks would pass as 0 when the row's last cell is empty."""
    wholes = [row.cells[name] for name in _NUMBERS if row.cells.get(name, "").isdecimal()]
    is_split = any(re.search(rf"(^|,) *{whole},\d", line) for whole in wholes)
    return is_split and len(next(csv.reader([line], skipinitialspace=True))) > n_headers


def _read_row(file: ResultsFile, source: TableRow, system: str | None) -> None:
    cells = {name: text for name, text in source.cells.items() if text.casefold() not in _NO_VALUE}
    row: Row = {}
    n_faults = len(file.faults)
    # Numbers come last, since the metric says whether the value is a share.
    for name in (*(name for name in cells if name not in _NUMBERS), *(name for name in _NUMBERS if name in cells)):
        try:
            if name in _RESULTS:
                row |= _read_result(name, cells[name], file.headers[name], row.get("metric"))
            elif name in _NUMBERS:
                row |= _read_condition(name, cells, file.headers, row)
            else:
                row[name] = read_field(_COLUMNS[name], cells[name])
        except UsageError as error:
            file.faults.append(Fault(source.line, file.headers[name], str(error)))
    if len(file.faults) == n_faults:
        file.rows[source.line] = row | ({"system": system} if system else {})


def _read_result(name: str, text: str, header: str, metric: str | None) -> Row:
    number = read_number(text, in_percent=bool(_IN_PERCENT.search(header)))
    if metric == Metric.OTHER and name != "success_rate":
        unit = 100 if number.is_percent else 1
        return {"value": number.value / unit, "printed": number.printed} if name == "value" else {}
    try:
        share = share_of(number)
    except UsageError as error:
        raise UsageError(f"{error}, or put (%) in the header") from None
    return {name: share} if name == "clean_value" else {name: share, "printed": number.printed}


def _read_condition(name: str, cells: dict[str, str], headers: dict[str, str], row: Row) -> Row:
    text, in_percent = cells[name], bool(_IN_PERCENT.search(headers[name]))
    if name == "spread":
        result = "value" if "value" in cells else "success_rate"
        in_percent |= result in cells and bool(_IN_PERCENT.search(headers[result] + cells[result]))
        return {name: read_spread(text, in_percent=in_percent)}
    if name != "epsilon" or "perturbation_budget" in headers:
        return {name: read_amount(_COLUMNS[name], text, row, in_percent=in_percent)}
    # This header also serves for perturbation_budget, which is free text.
    budget: Row = {"perturbation_budget": " ".join(text.split())}
    with suppress(UsageError):
        budget[name] = read_amount(_COLUMNS[name], text, row)
    return budget


def _shares_under_percent_header(file: ResultsFile, table: Table) -> Iterator[Fault]:
    """A spreadsheet's percent format is often lost on saving, which turns 85% into 0.85."""
    for name in _SHARES:
        filled = [row for row in table.rows if file.rows.get(row.line, {}).get(name)]
        if file.faults or not filled or not _IN_PERCENT.search(file.headers[name]):
            continue
        # A cell with its own percent sign, or a count, says nothing of the others' scale.
        unmarked = [row for row in filled if not re.search(f"{_IN_PERCENT.pattern}|/| of ", row.cells[name], re.I)]
        bare = {row.line: read_number(row.cells[name], in_percent=True) for row in unmarked}
        if bare and all(abs(number.value) <= 1 for number in bare.values()):
            line = min(bare)
            problem = (
                f"the header says percent, but no bare number is above 1, so {bare[line].printed} may be a fraction: "
                "take the percent out of the header, or put % after the values"
            )
            yield Fault(line, file.headers[name], problem)


def _gaps_in_clean_values(file: ResultsFile) -> Iterator[Fault]:
    """A merged cell is saved in its first row only, and the rows below would be set against 100%."""
    rows = {line: row for line, row in file.rows.items() if row.get("metric") in METRICS_WITH_CLEAN_VALUE}
    if any("clean_value" in row for row in file.rows.values()):
        for line, row in rows.items():
            if "clean_value" not in row and "success_rate" not in row:
                problem = "is empty, though other rows have one: fill it in, or write 100% if it is unknown"
                yield Fault(line, file.headers["clean_value"], problem)
