"""Read-only access to the published warehouse."""

from pathlib import Path

import duckdb

from ..schemas.errors import AttackbaseError, UsageError
from ..schemas.home import Home
from .engine import FORMAT_VERSION, Connection, format_version, open_file

_READING_STATEMENTS = {"SELECT", "EXPLAIN", "MULTI"}  # PIVOT counts as MULTI


def connect(home: Home | Path | str | None = None) -> Connection:
    """A read-only DuckDB connection to the warehouse as it is now. It never blocks a writer."""
    home = Home.locate(home)
    if not home.warehouse.exists():
        raise AttackbaseError(f"there is no warehouse in {home.root} yet: run 'attackbase ingest' or 'refresh' first")
    try:
        db = open_file(home.warehouse, read_only=True)
    except duckdb.Error as error:
        raise AttackbaseError(f"cannot open {home.warehouse}: {error}") from error
    if format_version(db, home.warehouse) == FORMAT_VERSION:
        return db
    db.close()
    from .publish import edit

    with edit(home, "migrate"):
        pass
    return open_file(home.warehouse, read_only=True)


def run_user_query(db: Connection, query: str) -> Connection:
    """Runs one reading statement, with no access to files, extensions or settings."""
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    try:
        statements = db.extract_statements(query)
        if len(statements) != 1:
            raise UsageError(f"give one SQL statement, not {len(statements)}")
        if statements[0].type.name not in _READING_STATEMENTS:
            raise UsageError(f"'sql' only reads, and this is a {statements[0].type.name} statement")
        return db.execute(query)
    except duckdb.Error as error:
        raise AttackbaseError(str(error)) from error
