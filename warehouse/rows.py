"""Writes rows into the stored tables of a draft."""

import json
from collections.abc import Collection, Iterable
from itertools import islice

from ..schemas.relations import PAPER_ALIASES, PAPERS, TABLES, Relation
from .engine import Connection, Row

_ROWS_PER_STATEMENT = 10_000


def put(db: Connection, table: Relation, rows: Iterable[Row]) -> None:
    """Inserts the rows. Each replaces any stored row with its key; fields that are no column are ignored."""
    if table.key:
        rows = {tuple(row[name] for name in table.key): row for row in rows}.values()
    shape = json.dumps([{column.name: column.sql_type for column in table.columns}])
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_PER_STATEMENT)):
        db.execute(
            "CREATE OR REPLACE TEMP TABLE incoming AS SELECT unnest(from_json_strict(?, ?), max_depth := 2)",
            [_json([{name: row.get(name) for name in table.column_names} for row in batch]), shape],
        )
        if table.key:
            same = " AND ".join(f'stored."{name}" IS NOT DISTINCT FROM incoming."{name}"' for name in table.key)
            db.execute(f"DELETE FROM {table.name} AS stored USING incoming WHERE {same}")
        db.execute(f"INSERT INTO {table.name} BY NAME FROM incoming")


def delete(db: Connection, table: Relation, column: str, values: Collection[str]) -> None:
    if values:
        wanted = """SELECT unnest(from_json(?, '["VARCHAR"]'))"""
        db.execute(f'DELETE FROM {table.name} WHERE "{column}" IN ({wanted})', [_json(list(values))])


def delete_extractions(db: Connection, extraction_ids: Collection[str]) -> None:
    for table in TABLES:
        if "extraction_id" in table.column_names:
            delete(db, table, "extraction_id", extraction_ids)


def apply_aliases(db: Connection, aliases: dict[str, str]) -> None:
    """Moves all that belongs to each alias over to the paper that stays."""
    if not aliases:
        return
    delete(db, PAPERS, "paper_id", aliases)
    put(db, PAPER_ALIASES, [{"alias_id": alias, "paper_id": kept} for alias, kept in aliases.items()])
    for table in TABLES:
        if table is not PAPERS and "paper_id" in table.column_names:
            db.execute(
                f"UPDATE {table.name} AS t SET paper_id = a.paper_id "
                "FROM paper_aliases AS a WHERE t.paper_id = a.alias_id"
            )


def _json(value: object) -> str:
    # File names and broken fonts can hold lone surrogates, which are not UTF-8.
    return json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode()
