import csv
import json
from pathlib import Path

import pytest
from in_process import InProcess
from program import Program

pytestmark = pytest.mark.usefixtures("small_starter")

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_results.csv"


def libraries(done):
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_own_results_go_in_and_out_without_the_mining_libraries(tmp_path):
    program, traced = InProcess(tmp_path / "home"), Program(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1")
    imported = traced("import", EXAMPLE, "--system", "=mine")
    assert imported.stdout == "=mine: 5 new, 0 unchanged, 0 removed\n"
    assert libraries(imported) & {"prefect", "pymupdf", "pandera"} == {"pandera"}
    exported = traced("export", "own_measurements", "-o", tmp_path / "own.csv")
    assert not libraries(exported) & {"prefect", "pymupdf", "pandera", "polars"}
    assert [row["system"] for row in csv.DictReader((tmp_path / "own.csv").read_text().splitlines())] == ["'=mine"] * 5
    assert program.column("SELECT count(*) > 0 FROM measurements WHERE origin = 'starter'") == [True]
    assert "5 results" in program("import", "--remove", "=mine").stdout


def test_a_number_is_corrected_by_the_id_that_show_prints_and_stays_so_when_mined_again(tmp_path, folder):
    program, traced = InProcess(tmp_path / "home"), Program(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1")
    program("ingest", folder / "0.pdf", "--no-starter")
    row_id = program("show", "0.pdf").stdout.splitlines()[-1].split()[0]
    program("correct", row_id, "--set", "metric=accuracy_under_attack", status=2)
    corrected = traced("correct", row_id, "--set", "metric=accuracy_under_attack", "--reason", "see the caption")
    assert not libraries(corrected) & {"prefect", "pymupdf"}
    program("ingest", folder / "0.pdf", "--remine")
    shown = " ".join(program("show", "0.pdf").stdout.split())
    assert "Page 1, Table 1: accuracy under attack, undefended" in shown
    assert f"{row_id} PGD VGG-16 93.8 6.2% corrected" in shown
    assert "(image_classification, rules, mined, corrected)" in shown
    [listed] = json.loads(program("correct", "--list", "--json").stdout)
    assert (listed["reason"], listed["status"]) == ("see the caption", "applied")
    program("correct", "--undo", listed["correction_id"])
    assert program.column("SELECT success_rate FROM measurements WHERE printed = '93.8'") == [0.938]
