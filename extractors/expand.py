"""Expands a reading into measurements. Every extractor goes through here, so no stored number is retyped."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, get_args

from ..schemas.document import Box, Document, Table
from ..schemas.reading import Attack, CleanCells, CleanInText, Reading, Scale, Selection, TableSelection, TextSelection
from ..schemas.vocabulary import Metric, Role, objective_of
from .names import NameKind, architecture_of, canonical_name, names_in
from .numbers import count_at, numbers_in
from .rates import METRICS_WITH_CLEAN_VALUE, success_rate

Row = dict[str, Any]


@dataclass
class Expansion:
    role: Role
    attacks: list[Row] = field(default_factory=list)
    measurements: list[Row] = field(default_factory=list)
    rejected: list[tuple[str, Row]] = field(default_factory=list)  # each with its reason


@dataclass(frozen=True)
class _Found:
    """One number, where it was printed."""

    printed: str
    value: float
    cell: str
    page: int
    location: str
    box: Box | None
    is_ocr: bool
    row_label: str | None = None
    column_label: str | None = None


class _DanglingError(Exception):
    """A pointer leads to nothing."""


def expand(reading: Reading, document: Document) -> Expansion:
    expansion = Expansion(reading.role)
    if reading.role is Role.NOT_RELEVANT:
        return expansion
    attacks = [_attack_row(attack, document) for attack in reading.attacks]
    expansion.attacks = list({tuple(row.values()): row for row in attacks}.values())
    readings_of_cell: dict[str, list[Row]] = {}
    for selection in reading.selections:
        try:
            attack = _item(attacks, selection.attack, "attack")
            rows = [_measurement(attack, selection, *pair) for pair in _selected(selection, document)]
        except _DanglingError as error:
            expansion.rejected.append((f"the selection points at nothing: {error}", selection.model_dump(mode="json")))
            continue
        for row in rows:
            readings_of_cell.setdefault(row["cell"], []).append(row)
    for rows in readings_of_cell.values():
        # One printed number is one measurement. Where two selections disagree on it, neither is trusted.
        if len({(row["family"], row["defence"], row["success_rate"]) for row in rows}) == 1:
            expansion.measurements.append(rows[0])
        else:
            expansion.rejected.extend(("two selections read this number differently", row) for row in rows)
    return expansion


def _attack_row(attack: Attack, document: Document) -> Row:
    row = attack.model_dump(mode="json")
    row["objective"] = objective_of(attack.family, attack.is_targeted).value
    row["method"] = attack.method and canonical_name("method", attack.method)
    for budget in ("perturbation_budget", "query_budget"):
        if row[budget] and not _is_printed(row[budget], document):
            row[budget] = None
    return row


def _is_printed(phrase: str, document: Document) -> bool:
    """Budgets are the only numbers that a reading spells out, so the paper must print them together."""
    numbers = numbers_in(phrase)
    passages = [sentence.text for sentence in document.sentences]
    passages += [
        " ".join([table.caption, *map(" ".join, table.column_paths + table.row_paths)]) for table in document.tables
    ]
    wanted = {number.printed for number in numbers}
    return bool(wanted) and any(
        wanted <= {number.printed for number in numbers_in(passage)}
        for passage in passages
        if numbers[0].printed in passage
    )


def _selected(selection: Selection, document: Document) -> Iterator[tuple[_Found, _Found | None]]:
    """Each selected number with its clean value."""
    pointer = selection.clean if selection.metric in METRICS_WITH_CLEAN_VALUE else None
    clean_in_text = _in_sentence(pointer, document) if isinstance(pointer, CleanInText) else None
    if isinstance(selection, TextSelection):
        clean = _clean_cell(pointer, document, [], [], 0, 0) if isinstance(pointer, CleanCells) else clean_in_text
        yield _in_sentence(selection, document), clean
        return
    rows, columns = list(selection.rows), list(selection.columns)
    n_found = 0
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            if found := _in_cell(selection, document, row, column):
                n_found += 1
                is_in_table = isinstance(pointer, CleanCells)
                clean = _clean_cell(pointer, document, rows, columns, i, j) if is_in_table else clean_in_text
                if clean is None or clean.cell != found.cell:
                    yield found, clean
    if not n_found:
        raise _DanglingError("its cells hold no number")


def _clean_cell(pointer: CleanCells, document: Document, rows: list[int], columns: list[int], i: int, j: int) -> _Found:
    row, column = _paired(pointer.rows, rows, i), _paired(pointer.columns, columns, j)
    found = _in_cell(pointer, document, row, column)
    if found is None:
        raise _DanglingError(f"no clean value in row {row}, column {column}")
    return found


def _paired(clean: tuple[int, ...], selected: list[int], position: int) -> int:
    if len(clean) == 1:
        return clean[0]
    if selected and len(clean) in (0, len(selected)):
        return (clean or selected)[position]
    raise _DanglingError(f"{len(clean)} clean rows or columns do not pair with {len(selected)} selected ones")


def _in_cell(pointer: TableSelection | CleanCells, document: Document, row: int, column: int) -> _Found | None:
    table: Table = _item(document.tables, pointer.table, "table")
    row_path, column_path = _item(table.row_paths, row, "row"), _item(table.column_paths, column, "column")
    cell = next((cell for cell in table.cells if cell.row == row and cell.column == column), None)
    number = cell and _read(cell.text, pointer.number, pointer.scale)
    if cell is None or not number:
        return None
    printed, value, _ = number
    address = f"t{pointer.table}r{row}c{column}n{pointer.number}"
    labels = " / ".join(row_path) or None, " / ".join(column_path) or None
    return _Found(printed, value, address, cell.page, table.label, cell.box, cell.is_ocr, *labels)


def _in_sentence(pointer: TextSelection | CleanInText, document: Document) -> _Found:
    sentence = _item(document.sentences, pointer.sentence, "sentence")
    number = _read(sentence.text, pointer.number, pointer.scale)
    if number is None:
        raise _DanglingError(f"sentence {pointer.sentence} has no {pointer.scale} as number {pointer.number}")
    printed, value, start = number
    line = sentence.fragment_at(start)
    address = f"s{pointer.sentence}n{pointer.number}"
    return _Found(printed, value, address, line.page, sentence.location, line.box, line.is_ocr)


def _read(text: str, index: int, scale: Scale) -> tuple[str, float, int] | None:
    """A number as printed, as a fraction, and its offset."""
    numbers = numbers_in(text)
    if not 0 <= index < len(numbers):
        return None
    number = count_at(text, index) if scale is Scale.COUNT else numbers[index]
    if number is None:
        return None
    is_percent = number.is_percent or scale is Scale.PERCENT
    return number.printed, number.value / 100 if is_percent else number.value, number.start


def _measurement(attack: Row, selection: Selection, found: _Found, clean: _Found | None) -> Row:
    headers = f"{found.row_label or ''} / {found.column_label or ''}"
    names = {kind: _name(kind, headers, getattr(selection, kind)) for kind in get_args(NameKind)}
    rate = success_rate(selection.metric, found.value, clean and clean.value)
    return {
        **attack,
        **names,
        "method": names["method"] or attack["method"],
        # A selection may name a baseline in place of the attack's own method.
        "is_own": attack["is_own"] if attack["method"] in (None, names["method"] or attack["method"]) else None,
        "architecture": (names["target_model"] and architecture_of(names["target_model"])) or attack["architecture"],
        "defence": selection.defence.value,
        "metric": selection.metric.value,
        "printed": found.printed,
        "value": None if selection.metric is Metric.OTHER else round(found.value, 8),
        "clean_value": clean and round(clean.value, 8),
        "clean_printed": clean and clean.printed,
        "clean_page": clean and clean.page,
        "clean_location": clean and clean.location,
        "success_rate": None if rate is None else round(rate, 6),
        "page": found.page,
        "location": found.location,
        "row_label": found.row_label,
        "column_label": found.column_label,
        "cell": found.cell,
        "box": found.box and [round(edge, 1) for edge in found.box],
        "is_ocr": found.is_ocr or bool(clean and clean.is_ocr),
    }


def _name(kind: NameKind, headers: str, given: str | None) -> str | None:
    in_headers = names_in(kind, headers)
    given = given and canonical_name(kind, given)
    if not in_headers or given in in_headers:
        return given
    # Of two models, one is usually the surrogate, and nothing here says which.
    is_ambiguous = kind == "target_model" and (given or len(in_headers) > 1)
    return None if is_ambiguous else next(iter(in_headers))


def _item(items: Any, index: int, name: str) -> Any:
    if not 0 <= index < len(items):
        raise _DanglingError(f"there is no {name} {index}")
    return items[index]
