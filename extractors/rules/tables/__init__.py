"""Selects the cells of a paper's tables that report an attack's result. docs/rules-tables.md says how."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....schemas.document import Document
from ....schemas.reading import Attack, CleanCells, Scale, TableSelection
from ....schemas.vocabulary import Defence, Metric
from ...rates import METRICS_WITH_CLEAN_VALUE
from ..profile import Profile
from .attribution import Attribution
from .clean import CleanValues, mark_clean
from .defended import Defences
from .entries import Entry, entries_of
from .metrics import Evidence, metric_of
from .paper import PaperText
from .sheet import Sheet

__all__ = ["select_cells"]


class _Result(NamedTuple):
    """All that the cells of one selection share."""

    attack: Attack
    table: int
    column: int
    number: int
    metric: Metric
    scale: Scale
    defence: Defence
    method: str | None
    target_model: str | None
    dataset: str | None
    clean: CleanCells | None  # without its rows


def select_cells(document: Document, profile: Profile) -> list[tuple[Attack, TableSelection]]:
    """Each selection with its attack; the selection's own `attack` is left at 0 for the caller to number."""
    if not document.tables:
        return []
    paper = PaperText(document)
    sheets = [Sheet(index, table, paper, profile) for index, table in enumerate(document.tables)]
    tables = [entries_of(sheet) for sheet in sheets]
    told = [entry for entries in tables for entry in entries]
    tables = [entries or entries_of(sheet, told) for sheet, entries in zip(sheets, tables, strict=True)]
    evidence = []
    for entries in filter(None, tables):
        mark_clean(entries)
        evidence.append((entries, Evidence(entries)))
    clean_values = CleanValues([entry for entries in tables for entry in entries])
    rows: dict[_Result, list[tuple[int, int]]] = defaultdict(list)
    for entries, signs in evidence:
        for result, row, clean_row in _results(entries, signs, clean_values):
            rows[result].append((row, clean_row))
    return [(result.attack, _selection(result, pairs)) for result, pairs in rows.items()]


def _results(entries: list[Entry], evidence: Evidence, clean_values: CleanValues) -> Iterator[tuple[_Result, int, int]]:
    sheet = entries[0].sheet
    attribution = Attribution(sheet)
    rated = [
        (entry, attack, metric)
        for entry in entries
        if not entry.is_clean
        and (attack := attribution.attack_of(entry))
        and (metric := metric_of(entry, attack, evidence))
    ]
    defences = Defences(sheet, entries, [entry for entry, _, _ in rated])
    for entry, attack, metric in rated:
        clean = clean_values.for_entry(entry) if metric in METRICS_WITH_CLEAN_VALUE else None
        pointer = clean and CleanCells(
            table=clean.sheet.index, columns=(clean.column,), number=clean.number, scale=clean.scale
        )
        result = _Result(
            attack=attack,
            table=sheet.index,
            column=entry.column,
            number=entry.number,
            metric=metric,
            scale=entry.scale,
            defence=defences.at(entry),
            method=attribution.name("method", entry),
            target_model=attribution.name("target_model", entry),
            dataset=attribution.name("dataset", entry),
            clean=pointer,
        )
        yield result, entry.row, clean.row if clean else 0


def _selection(result: _Result, pairs: list[tuple[int, int]]) -> TableSelection:
    rows, clean_rows = zip(*pairs, strict=True)
    fields = result._asdict() | {"attack": 0, "rows": rows, "columns": (result.column,)}
    del fields["column"]
    fields["clean"] = result.clean and result.clean.model_copy(update={"rows": clean_rows})
    return TableSelection(**fields)
