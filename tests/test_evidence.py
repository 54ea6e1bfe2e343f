"""From a mined home to the starter data, by way of the kept readings."""

import csv
import hashlib
import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import duckdb
import pytest
from attackbase.extractors.expand import expand
from attackbase.extractors.llm.grounding import to_reading
from attackbase.extractors.llm.replies import Extraction
from attackbase.extractors.parse import parse
from attackbase.schemas.home import Home
from attackbase.warehouse.starter import starter_papers
from in_process import InProcess
from llm_server import extraction, pick, right_answer
from papers import RATES, TITLES, paper_pdf

ROOT = Path(__file__).parents[1]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module


def test_kept_readings_rebuild_the_rows_with_no_model(script, folder, tmp_path):
    program = InProcess(tmp_path / "home")
    program("ingest", folder, "--batch", "--no-starter")
    for _ in ("extraction", "validation"):
        program("batch", "export", path := tmp_path / "batch.jsonl")
        lines = map(json.loads, path.read_text().splitlines())
        answered = [line | {"response": {"status_code": 200, "body": right_answer(line["body"])}} for line in lines]
        path.write_text("\n".join(map(json.dumps, answered)))
        program("batch", "import", path)
    assert script("keep_readings").keep_readings(Home(program.home), tmp_path) == 2
    with (tmp_path / "papers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, (ROOT / "evidence/papers.csv").read_text("utf-8").split("\n")[0].split(","))
        writer.writeheader()
        for i, pdf in enumerate(sorted(folder.iterdir())):
            writer.writerow(
                {"sha256": hashlib.sha256(pdf.read_bytes()).hexdigest(), "file": pdf.name, "title": TITLES[i]}
            )
    assert script("build_starter").build(folder, tmp_path, tmp_path) == {"papers": 2, "attacks": 2, "measurements": 8}
    rates = duckdb.sql(f"SELECT success_rate FROM '{tmp_path}/measurements.parquet' ORDER BY 1").fetchall()
    assert [rate for (rate,) in rates] == sorted(2 * RATES)


def test_a_kept_reading_follows_a_table_that_moved_and_drops_one_that_changed(script):
    document = parse(paper_pdf())
    [table], [other] = document.tables, parse(paper_pdf(rows=(("FGSM", "1.5", "8.2"), ("PGD", "7.4", "3.8")))).tables
    reading = to_reading(Extraction.model_validate(extraction(pick())), document)
    stored = script("stored_readings").StoredReading.of(reading, document, "a model", "prompts")
    moved = replace(document, tables=(other, table))
    reading, n_lost = stored.bound_to(moved)
    assert (sorted(row["success_rate"] for row in expand(reading, moved).measurements), n_lost) == (RATES, 0)
    reading, n_lost = stored.bound_to(replace(document, tables=(other,)))
    assert (reading.selections, n_lost) == ((), 1)


def test_every_shipped_paper_is_listed_and_has_its_reading(script):
    with (ROOT / "evidence/papers.csv").open(encoding="utf-8", newline="") as file:
        listed = {row["sha256"]: (row["title"], row["url"]) for row in csv.DictReader(file)}
    for paper in starter_papers():
        assert listed[paper["sha256"]] == (paper["title"], paper["url"])
        assert script("stored_readings").reading_file(paper["sha256"]).exists()
