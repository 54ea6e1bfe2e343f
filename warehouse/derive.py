"""Fills the derived tables and the chart views from the stored tables.

They are tables because DuckDB 1.1 cannot read a view of an attached file. A paper's derived rows depend on that paper
alone, so only the papers in the temporary table `changed_papers` are derived again.
"""

from collections.abc import Callable
from importlib.resources import files
from string import Template

from ..schemas import chart_views as charts
from ..schemas.relations import CORRECTIONS, DERIVED, EXTRACTIONS, MEASUREMENTS, PAPERS, Relation
from ..schemas.user_aliases import Names
from ..schemas.vocabulary import Domain, Family
from .engine import Connection, literal
from .layout import json_structure
from .renaming import rename_own_results, renamed

# A chart pools all papers, so it is refilled only when what it reads of the changed papers differs.
_RECORDS = """
    SELECT paper_id, family, objective, knowledge, domain, mode, year, is_retracted, success_rate IS NULL
    FROM attack_records SEMI JOIN changed_papers USING (paper_id) JOIN papers USING (paper_id) ORDER BY ALL
"""
_RATES = """
    SELECT paper_id, family, knowledge, domain, mode, defence, median(success_rate)
    FROM measurements SEMI JOIN changed_papers USING (paper_id) WHERE NOT is_plotted GROUP BY ALL ORDER BY ALL
"""
_CHARTS_THAT_READ = {
    _RECORDS: charts.CHARTS,
    _RATES: (charts.SUCCESS_BY_MODE, charts.SUCCESS_BY_YEAR, charts.SUCCESS_BY_DEFENCE),
}
_FROM_CORRECTIONS = ("store.correction_cells", "store.correction_steps", "corrections")


def derive_all(db: Connection, names: Names | None = None) -> None:
    names = names or Names()
    rename_own_results(db, names)
    for table in (PAPERS, EXTRACTIONS, CORRECTIONS):
        db.execute(f"INSERT INTO changed_papers SELECT paper_id FROM {table.name}")
    _derive(db, names, lambda table: "true")
    for chart in charts.CHARTS:
        _refill(db, chart, chart_query(chart))
    db.execute("DELETE FROM changed_papers")


def derive_changed(db: Connection, names: Names) -> None:
    if not db.execute("FROM changed_papers LIMIT 1").fetchall():
        return
    before = {query: db.execute(query).fetchall() for query in _CHARTS_THAT_READ}
    # The one derived table with no paper_id. It goes first, while `corrections` still has the undone ones.
    db.execute("""
        DELETE FROM store.correction_cells
        WHERE correction_id IN (SELECT correction_id FROM corrections SEMI JOIN changed_papers USING (paper_id))
    """)
    _derive(
        db, names, lambda table: "paper_id IN (FROM changed_papers)" if "paper_id" in table.column_names else "false"
    )
    differing = [query for query, rows in before.items() if db.execute(query).fetchall() != rows]
    for chart in charts.CHARTS:
        if any(chart in _CHARTS_THAT_READ[query] for query in differing):
            _refill(db, chart, chart_query(chart))


def chart_query(chart: Relation) -> str:
    """The statement that fills a chart's table. It reads public relations only, so users can run and change it."""
    return Template(_read("charts", chart.name.removeprefix("chart_"))).substitute(
        records=_read("charts", "_records"),
        rates=_read("charts", "_rates"),
        families=f"[{', '.join(map(literal, Family))}]",
        domains=f"[{', '.join(map(literal, [*Domain, charts.ALL_DOMAINS]))}]",
    )


def readings(db: Connection) -> str:
    """A subquery for the numbers before any correction. Most warehouses have no added ones, and skip that join."""
    if not db.execute("FROM store.corrections WHERE scope = 'addition' LIMIT 1").fetchall():
        return f"(SELECT *, NULL::BIGINT AS added_by FROM {MEASUREMENTS.name})"
    query = Template(_read("derived", "_with_additions"))
    return f"({query.substitute(structure=literal(json_structure(MEASUREMENTS)))})"


def _derive(db: Connection, names: Names, outdated: Callable[[Relation], str]) -> None:
    """Planning the queries is most of a small edit's time, so those that can give no row are left out."""
    has_papers = bool(db.execute("FROM changed_papers LIMIT 1").fetchall())
    is_corrected = bool(
        db.execute("FROM store.corrections SEMI JOIN changed_papers USING (paper_id) LIMIT 1").fetchall()
    )
    for table in DERIVED:
        if has_papers and (is_corrected or table.name not in _FROM_CORRECTIONS):
            _refill(db, table, _derived_query(db, table, names, is_corrected), outdated(table))
        else:
            db.execute(f"DELETE FROM {table.name} WHERE {outdated(table)}")


def _derived_query(db: Connection, table: Relation, names: Names, is_corrected: bool) -> str:
    def read(name: str) -> str:
        text = _read("derived", name)
        return text.replace("$readings", readings(db)) if "$readings" in text else text

    query = Template(read(table.name))
    if "corrected" not in query.get_identifiers():
        return query.template
    as_read = read(f"_{table.name}_as_read")
    if is_corrected:
        template = Template(_read("derived", "_corrected"))
        corrected = template.substitute(as_read=as_read, structure=literal(json_structure(table)))
    else:
        # The second part adds the columns that only a correction fills.
        corrected = f"SELECT *, false AS is_corrected FROM ({as_read}) UNION ALL BY NAME FROM {table.name} WHERE false"
    return query.substitute(corrected=renamed(db, table, names, corrected))


def _refill(db: Connection, table: Relation, query: str, outdated: str = "true") -> None:
    columns = ", ".join(f'"{name}"' for name in table.column_names)
    db.execute(f"DELETE FROM {table.name} WHERE {outdated}; INSERT INTO {table.name} SELECT {columns} FROM ({query})")


def _read(folder: str, name: str) -> str:
    return (files("attackbase.warehouse") / folder / f"{name}.sql").read_text(encoding="utf-8").strip()
