"""Brings an older warehouse to the current format by rebuilding it.

New tables, columns and comments need no step: rows are copied by column name into the current layout.
"""

from pathlib import Path

from ..schemas.chart_views import CHARTS
from ..schemas.errors import AttackbaseError
from ..schemas.relations import DERIVED, TABLES
from .engine import FORMAT_VERSION, Connection, attach, format_version, open_file
from .layout import FORMAT, create_layout

# For a rename or a changed meaning: SQL that turns the format before the key into that format.
STEPS: dict[int, str] = {}


def migrate(old_copy: Path, new: Path) -> None:
    """Fills the new file from a copy of the old one, which the steps may change."""
    with open_file(old_copy, read_only=False) as db:
        for version in range(format_version(db, old_copy) + 1, FORMAT_VERSION + 1):
            if version in STEPS:
                db.execute(STEPS[version])
    with open_file(new, read_only=False) as db:
        create_layout(db)
        attach(db, old_copy, "earlier", "READ_ONLY")
        _copy_tables(db)
        db.execute("CHECKPOINT attacks")


def _copy_tables(db: Connection) -> None:
    found = db.execute("SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'earlier'").fetchall()
    rebuilt = {table.name for table in (FORMAT, *DERIVED, *CHARTS)}
    for schema, table_name in found:
        name = f"{schema}.{table_name}".removeprefix("main.")
        if name in rebuilt:
            continue
        if name not in {table.name for table in TABLES}:
            raise AttackbaseError(f"the migration would lose the table {name}; the warehouse is unchanged")
        db.execute(f"INSERT INTO {name} BY NAME SELECT * FROM earlier.{schema}.{table_name}")
