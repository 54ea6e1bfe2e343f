"""Brings an older warehouse to the current format by rebuilding it.

New tables, columns, views and comments need no step: rows are copied by column name into the current layout.
"""

from pathlib import Path

from ..schemas.errors import AttackbaseError
from ..schemas.relations import TABLES
from .engine import FORMAT_VERSION, Connection, attach, format_version, open_file
from .layout import create_layout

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
    stored = db.execute("SELECT table_name FROM duckdb_tables() WHERE database_name = 'earlier'").fetchall()
    names = {name for (name,) in stored} - {"stored_format"}
    if homeless := names - {table.name for table in TABLES}:
        raise AttackbaseError(f"the migration would lose the table {min(homeless)}; the warehouse is unchanged")
    for name in sorted(names):
        db.execute(f"INSERT INTO {name} BY NAME SELECT * FROM earlier.{name}")
