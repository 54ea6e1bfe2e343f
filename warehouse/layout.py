"""Builds the tables and views from their declarations."""

from importlib.resources import files

from ..schemas.columns import count
from ..schemas.relations import TABLES, VIEWS, Relation
from . import engine
from .engine import Connection, literal

_FORMAT = Relation("stored_format", "The file's format.", (count("version", "The format's version."),))


def create_layout(db: Connection) -> None:
    db.execute("BEGIN")
    for table in (_FORMAT, *TABLES):
        columns = ", ".join(f'"{column.name}" {column.sql_type}' for column in table.columns)
        db.execute(f"CREATE TABLE {table.name} ({columns})")
        _comment(db, "TABLE", table)
    db.execute(f"INSERT INTO stored_format VALUES ({engine.FORMAT_VERSION})")
    for view in VIEWS:
        query = (files("attackbase.warehouse") / "views" / f"{view.name}.sql").read_text(encoding="utf-8")
        columns = ", ".join(f'"{name}"' for name in view.column_names)
        db.execute(f"CREATE VIEW {view.name} AS SELECT {columns} FROM ({query})")
        _comment(db, "VIEW", view)
    db.execute("COMMIT")


def _comment(db: Connection, kind: str, relation: Relation) -> None:
    name = relation.name
    statements = [f"COMMENT ON {kind} {name} IS {literal(relation.description)}"]
    statements += [f'COMMENT ON COLUMN {name}."{c.name}" IS {literal(c.comment)}' for c in relation.columns]
    db.execute(";".join(statements))
