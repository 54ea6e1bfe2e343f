"""Builds the tables from their declarations."""

from importlib.resources import files
from string import Template

from ..schemas.chart_views import ALL_DOMAINS, CHARTS
from ..schemas.columns import count
from ..schemas.relations import DERIVED, TABLES, Relation
from ..schemas.vocabulary import Domain, Family
from . import engine
from .engine import Connection, literal

FORMAT = Relation("store.format", "The file's format.", (count("version", "The format's version."),))


def create_layout(db: Connection) -> None:
    tables = [_definition(table) for table in (FORMAT, *TABLES, *DERIVED)]
    version = f"INSERT INTO {FORMAT.name} VALUES ({engine.FORMAT_VERSION})"
    db.execute(";".join(["BEGIN", "CREATE SCHEMA store", *tables, version, "COMMIT"]))


def derive(db: Connection) -> None:
    """Refills the derived tables. They are not views, since DuckDB 1.1 cannot read a view of an attached file."""
    for table in DERIVED:
        db.execute(f"DELETE FROM {table.name}; {_filling(table, _read('derived', table.name))}")
    for chart in CHARTS:
        db.execute(f"{_definition(chart)}; {_filling(chart, chart_query(chart))}")


def chart_query(chart: Relation) -> str:
    """The statement that fills a chart's table. It reads public relations only, so users can run and change it."""
    return Template(_read("charts", chart.name.removeprefix("chart_"))).substitute(
        records=_read("charts", "_records"),
        rates=_read("charts", "_rates"),
        families=f"[{', '.join(map(literal, Family))}]",
        domains=f"[{', '.join(map(literal, [*Domain, ALL_DOMAINS]))}]",
    )


def _definition(table: Relation) -> str:
    columns = ", ".join(f'"{column.name}" {column.sql_type}' for column in table.columns)
    return ";".join(
        [
            f"CREATE OR REPLACE TABLE {table.name} ({columns})",
            f"COMMENT ON TABLE {table.name} IS {literal(table.description)}",
            *(f'COMMENT ON COLUMN {table.name}."{c.name}" IS {literal(c.comment)}' for c in table.columns),
        ]
    )


def _filling(table: Relation, query: str) -> str:
    columns = ", ".join(f'"{name}"' for name in table.column_names)
    return f"INSERT INTO {table.name} SELECT {columns} FROM ({query})"


def _read(folder: str, name: str) -> str:
    return (files("attackbase.warehouse") / folder / f"{name}.sql").read_text(encoding="utf-8").strip()
