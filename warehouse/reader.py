"""Read-only access to the published warehouse."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from ..schemas.errors import AttackbaseError, UsageError
from ..schemas.home import Home
from .engine import FORMAT_VERSION, Connection, format_version, open_file
from .freshness import derivation, stored_derivation

log = logging.getLogger(__name__)

_READING_STATEMENTS = {"SELECT", "EXPLAIN", "MULTI", "PRAGMA", "CALL"}  # PIVOT counts as MULTI
_ROWS_PER_FETCH = 10_000


def connect(home: Home | Path | str | None = None) -> Connection:
    """A read-only DuckDB connection to the warehouse as it is now. It never blocks a writer.

    A home with no warehouse gets a new one, with the starter data. An older format or changed aliases are brought up
    to date first.
    """
    home = Home.locate(home)
    create_if_missing(home)
    try:
        db = open_file(home.warehouse, read_only=True)
    except duckdb.Error as error:
        raise AttackbaseError(f"cannot open {home.warehouse} ('attackbase doctor' says what to do): {error}") from error
    if format_version(db, home.warehouse) == FORMAT_VERSION:
        if stored_derivation(db) == derivation(home):
            return db
        if not os.access(home.root, os.W_OK):
            log.warning("%s is read-only, so new aliases are not applied", home.root)
            return db
    db.close()
    from .publish import edit

    with edit(home, "migrate"):
        pass
    return open_file(home.warehouse, read_only=True)


def create_if_missing(home: Home) -> None:
    if not home.warehouse.exists():
        from ..schemas.settings import load_settings
        from .publish import create

        create(home, "create", with_starter=load_settings(home).starter)


def require_warehouse(home: Home) -> None:
    """For the commands that would find nothing in a new warehouse."""
    if not home.warehouse.exists():
        raise AttackbaseError(f"there is no warehouse in {home.root} yet: run 'attackbase ingest' or 'refresh' first")


def run_user_query(db: Connection, query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The column names and rows of one reading statement, run with no access to files, extensions or settings."""
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    with _as_message():
        statements = db.extract_statements(query)
        if len(statements) != 1:
            raise UsageError(f"give one SQL statement, not {len(statements)}")
        if statements[0].type.name not in _READING_STATEMENTS:
            raise AttackbaseError(f"'sql' only reads, and this is a {statements[0].type.name} statement")
        return [column[0] for column in db.execute(query).description], _rows(db)


def _rows(db: Connection) -> Iterator[tuple[Any, ...]]:
    with _as_message():
        while rows := db.fetchmany(_ROWS_PER_FETCH):
            yield from rows


@contextmanager
def _as_message() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise AttackbaseError(str(error)) from error
