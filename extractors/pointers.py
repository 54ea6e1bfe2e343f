"""Follows a reading's pointers to the printed numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..schemas.document import Box, Document, Table
from ..schemas.reading import CleanCells, CleanInText, Scale, Selection, TableSelection, TextSelection
from .numbers import PrintedNumber, count_at, flaw_of, numbers_in
from .rates import METRICS_WITH_CLEAN_VALUE


@dataclass(frozen=True)
class Found:
    """One number, where it was printed."""

    printed: str
    value: float
    cell: str
    page: int
    location: str
    box: Box | None
    is_ocr: bool
    flaw: str | None
    row_label: str | None = None
    column_label: str | None = None


class DanglingError(Exception):
    """A pointer leads to nothing."""


def selected_numbers(selection: Selection, document: Document) -> Iterator[tuple[Found, Found | None]]:
    """Each selected number with its clean value."""
    pointer = selection.clean if selection.metric in METRICS_WITH_CLEAN_VALUE else None
    clean_in_text = _in_sentence(pointer, document) if isinstance(pointer, CleanInText) else None
    if isinstance(selection, TextSelection):
        clean = _clean_cell(pointer, document, [], [], 0, 0) if isinstance(pointer, CleanCells) else clean_in_text
        yield _in_sentence(selection, document), clean
        return
    rows, columns = list(selection.rows), list(selection.columns)
    if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
        raise DanglingError("it names a row or column twice")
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
        raise DanglingError("its cells hold no number")


def _clean_cell(pointer: CleanCells, document: Document, rows: list[int], columns: list[int], i: int, j: int) -> Found:
    row, column = _paired(pointer.rows, rows, i), _paired(pointer.columns, columns, j)
    found = _in_cell(pointer, document, row, column)
    if found is None:
        raise DanglingError(f"no clean value in row {row}, column {column}")
    return found


def _paired(clean: tuple[int, ...], selected: list[int], position: int) -> int:
    if len(clean) == 1:
        return clean[0]
    if selected and len(clean) in (0, len(selected)):
        return (clean or selected)[position]
    raise DanglingError(f"{len(clean)} clean rows or columns do not pair with {len(selected)} selected ones")


def _in_cell(pointer: TableSelection | CleanCells, document: Document, row: int, column: int) -> Found | None:
    table: Table = item_at(document.tables, pointer.table, "table")
    row_path, column_path = item_at(table.row_paths, row, "row"), item_at(table.column_paths, column, "column")
    cell = next((cell for cell in table.cells if cell.row == row and cell.column == column), None)
    number = cell and _read(cell.text, pointer.number, pointer.scale)
    if cell is None or not number:
        return None
    value, flaw = _as_fraction(number, pointer.scale), flaw_of(number, cell.text, is_cell=True)
    address = f"t{pointer.table}r{row}c{column}n{pointer.number}"
    labels = " / ".join(row_path) or None, " / ".join(column_path) or None
    return Found(number.printed, value, address, cell.page, table.label, cell.box, cell.is_ocr, flaw, *labels)


def _in_sentence(pointer: TextSelection | CleanInText, document: Document) -> Found:
    sentence = item_at(document.sentences, pointer.sentence, "sentence")
    number = _read(sentence.text, pointer.number, pointer.scale)
    if number is None:
        raise DanglingError(f"sentence {pointer.sentence} has no {pointer.scale} as number {pointer.number}")
    value, flaw = _as_fraction(number, pointer.scale), flaw_of(number, sentence.text, is_cell=False)
    line = sentence.fragment_at(number.start)
    address = f"s{pointer.sentence}n{pointer.number}"
    return Found(number.printed, value, address, line.page, sentence.location, line.box, line.is_ocr, flaw)


def _read(text: str, index: int, scale: Scale) -> PrintedNumber | None:
    numbers = numbers_in(text)
    if not 0 <= index < len(numbers):
        return None
    return count_at(text, index) if scale is Scale.COUNT else numbers[index]


def _as_fraction(number: PrintedNumber, scale: Scale) -> float:
    return number.value / 100 if number.is_percent or scale is Scale.PERCENT else number.value


def item_at(items: Any, index: int, name: str) -> Any:
    if not 0 <= index < len(items):
        raise DanglingError(f"there is no {name} {index}")
    return items[index]
