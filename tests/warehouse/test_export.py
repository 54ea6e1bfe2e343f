import csv
import io
import json

import duckdb
import pytest
from attackbase.schemas.errors import AttackbaseError, UsageError
from attackbase.schemas.home import Home
from attackbase.schemas.relations import PAPERS, PUBLIC
from attackbase.warehouse import export as exporting
from attackbase.warehouse.export import FileFormat, export
from attackbase.warehouse.formats import write_csv
from attackbase.warehouse.publish import edit
from attackbase.warehouse.rows import put

FORMULAS = ["=1+1", "+cmd", "@SUM(A1)", "-2+3", " =A1", "\u00a0=A1", "\tx", "\n=A1", "-1\n=A1"]
TEXTS = ["-21.0", "a=b", 'say "hi", twice\nand again', "Żółć"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    with edit(home, "test") as db:
        rows = [{"paper_id": f"p{i:02}", "title": title} for i, title in enumerate(FORMULAS + TEXTS)]
        put(db, PAPERS, [row | {"year": 2020, "pdf_urls": ["a,b", "c"]} for row in rows])
    return home


def test_a_folder_gets_every_public_relation_and_nothing_else(home, tmp_path):
    folder = tmp_path / "it's new"
    counts = export(home, folder)
    assert {path.name for path in folder.iterdir()} == {f"{relation.name}.parquet" for relation in PUBLIC}
    rows = duckdb.read_parquet(str(folder / "papers.parquet")).order("paper_id").select("title, year").fetchall()
    assert rows == [(title, 2020) for title in FORMULAS + TEXTS]
    assert counts[folder / "papers.parquet"] == len(rows)


def test_json_keeps_text_and_types(home, tmp_path):
    export(home, f"{tmp_path}/v1.0/", ["papers", "runs"], FileFormat.JSON)
    rows = json.loads((tmp_path / "v1.0" / "papers.json").read_bytes())
    assert {row["title"] for row in rows} == {*FORMULAS, *TEXTS}
    assert (rows[0]["year"], rows[0]["doi"], rows[0]["pdf_urls"]) == (2020, None, ["a,b", "c"])
    assert json.loads((tmp_path / "v1.0" / "runs.json").read_bytes()) == []


def test_csv_holds_no_formula_and_agrees_with_the_sql_command(home, tmp_path):
    export(home, tmp_path / "papers.CSV")
    with (tmp_path / "papers.CSV").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["paper_id"])
    write_csv(["title"], [[title] for title in FORMULAS + TEXTS], printed := io.StringIO())
    by_sql = [row["title"] for row in csv.DictReader(io.StringIO(printed.getvalue()))]
    assert [row["title"] for row in rows] == [f"'{formula}" for formula in FORMULAS] + TEXTS == by_sql
    assert json.loads(rows[0]["pdf_urls"]) == ["a,b", "c"]


def test_the_warehouse_is_never_overwritten(home, tmp_path):
    before = home.warehouse.read_bytes()
    (tmp_path / "papers.csv").symlink_to(home.warehouse)
    for output in (home.warehouse, f"{home.warehouse}.wal", tmp_path / "papers.csv", tmp_path):
        with pytest.raises(UsageError, match="place of a warehouse"):
            export(home, output, ["papers"], FileFormat.CSV)
    assert home.warehouse.read_bytes() == before


@pytest.mark.parametrize(
    ("output", "names", "file_format", "message"),
    [
        ("all.csv", [], None, "holds one relation"),
        ("papers.xlsx", [], None, "give --format"),
        ("papers.csv", [], FileFormat.JSON, "change one of them"),
        ("out", ["paper"], None, "Did you mean 'papers'"),
        ("out", ["store.papers"], None, "no relation"),
        ("out", ["papers.csv"], None, "goes after -o"),
    ],
)
def test_a_wrong_request_writes_nothing(home, tmp_path, output, names, file_format, message):
    with pytest.raises(UsageError, match=message):
        export(home, tmp_path / output, names, file_format)
    assert list(tmp_path.iterdir()) == []


def test_a_failure_half_way_leaves_the_earlier_export(home, tmp_path, monkeypatch):
    (tmp_path / "papers.csv").write_text("earlier")
    room = iter([True])

    def fill_up(_):
        if not next(room, False):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(exporting.os, "fsync", fill_up)
    with pytest.raises(AttackbaseError, match="No space left"):
        export(home, tmp_path, ["papers", "runs"], FileFormat.CSV)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
