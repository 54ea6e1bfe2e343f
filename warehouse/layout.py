"""Builds the tables from their declarations."""

from importlib.resources import files

from ..schemas.columns import count
from ..schemas.relations import DERIVED, TABLES, Relation
from . import engine
from .engine import Connection, literal

FORMAT = Relation("store.format", "The file's format.", (count("version", "The format's version."),))


def create_layout(db: Connection) -> None:
    statements = ["BEGIN", "CREATE SCHEMA store"]
    for table in (FORMAT, *TABLES, *DERIVED):
        columns = ", ".join(f'"{column.name}" {column.sql_type}' for column in table.columns)
        statements += [
            f"CREATE TABLE {table.name} ({columns})",
            f"COMMENT ON TABLE {table.name} IS {literal(table.description)}",
            *(f'COMMENT ON COLUMN {table.name}."{c.name}" IS {literal(c.comment)}' for c in table.columns),
        ]
    db.execute(";".join([*statements, f"INSERT INTO {FORMAT.name} VALUES ({engine.FORMAT_VERSION})", "COMMIT"]))


def derive(db: Connection) -> None:
    """Refills the derived tables. They are not views, since DuckDB 1.1 cannot read a view of an attached file."""
    for table in DERIVED:
        query = (files("attackbase.warehouse") / "derived" / f"{table.name}.sql").read_text(encoding="utf-8")
        columns = ", ".join(f'"{name}"' for name in table.column_names)
        db.execute(f"DELETE FROM {table.name}; INSERT INTO {table.name} SELECT {columns} FROM ({query})")
