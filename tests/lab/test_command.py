import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from attackbase.cli.app import app
from attackbase.flows.measuring import measure_and_store
from attackbase.scoring.risk.profiles import read_profiles
from in_process import InProcess
from rated_papers import make_warehouse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from typer.testing import CliRunner

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RATES = "SELECT method, success_rate FROM own_measurements WHERE origin = 'measured'"


@pytest.fixture
def program(tmp_path):
    """On an empty warehouse, since loading the starter data takes longer than these attacks."""
    return InProcess(make_warehouse(tmp_path / "home", []))


def test_measuring_changes_the_score_of_that_system_alone(program, table, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    own, other = (EXAMPLES / "profiles" / f"{name}.yaml" for name in ("email_malware", "feedback_scoring"))

    def evasion_score(profile):
        printed = CliRunner().invoke(app, ["assess", str(profile), "--json", "--home", str(program.home)]).stdout
        return next(risk["score"] for risk in json.loads(printed)["risks"] if risk["family"] == "evasion")

    before = evasion_score(own), evasion_score(other)
    (table.parent / "filters.py").write_text(
        "from sklearn.linear_model import RidgeClassifier\nprint('loading')\ndef load(): return RidgeClassifier()"
    )
    system = read_profiles([own])[0].system
    arguments = ["filters:load", table, "--target", "kind", "--system", system, "--samples", 2, "--epsilon", 0.01]
    printed = json.loads(program("measure", *arguments, "--repeats", 1, "--json", cwd=table.parent).stdout)
    stored = {row["method"]: row["success_rate"] for row in program.rows(RATES)}
    assert stored == pytest.approx({row["attack"]: row["success_rate"] for row in printed["results"]}, abs=1e-6)
    assert len(stored) == 6
    assert evasion_score(own) < before[0]
    assert evasion_score(other) == before[1]


def test_only_what_was_measured_replaces_earlier_rates(program, table, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(*options):
        arguments = [f"{EXAMPLES}/models.py:logistic", str(table), "--target", "kind", "--system", "mail"]
        options = ["--attack", "FGSM", "--attack", "PGD", "--home", str(program.home), *options]
        return CliRunner().invoke(app, ["measure", *arguments, *options]), dict(map(dict.values, program.rows(RATES)))

    done, first = run()
    assert done.exit_code == 0
    assert f"{first['PGD']:.1%}" in done.stdout
    done, second = run("--epsilon", "0.3", "--max-queries", "500")
    assert done.exit_code == 3
    assert "stopped: PGD" in done.stdout
    assert second["PGD"] == first["PGD"] == first["FGSM"] < second["FGSM"]
    assert len(program.rows(RATES)) == 2
    done, third = run("--max-queries", "1")
    assert "nothing was stored" in str(done.exception)
    assert third == second


def test_poisoning_and_its_defences_are_stored_by_the_rate_rules(program, blobs):
    threat = {"controls": {"0": {"max": 100}}, "stage": "training", "poisoned_share": 1}
    found = measure_and_store(
        LinearDiscriminantAnalysis, blobs, system="s", home=program.home, myopic=threat, repeats=1
    )
    rows = program.rows("FROM own_measurements ORDER BY defence")
    assert [row["defence"] for row in rows] == ["adversarial_training", "none", "other"]
    assert (rows[1]["metric"], rows[1]["clean_value"]) == ("accuracy_under_attack", found.accuracy)
    assert rows[1]["success_rate"] == pytest.approx(max(r.success_rate for r in found.results[:7]), abs=1e-6)


def test_a_myopic_attack_has_one_vote_beside_the_standard_ones(program, blobs):
    options = {"attacks": ["FGSM", "PGD"], "epsilon": 0.3, "myopic": {"controls": {"2": {}}}, "repeats": 1}
    found = measure_and_store(LinearDiscriminantAnalysis, blobs, system="s", home=program.home, **options)
    rates = [row["success_rate"] for row in program.rows(f"{RATES} AND defence = 'none'")]
    assert len(rates) == 3
    assert statistics.median(rates) == pytest.approx(found.results[0].success_rate, abs=1e-6)


def test_only_a_bound_on_the_largest_change_is_stored_as_a_norm(program, blobs):
    options = {"attacks": ["FGSM", "DeepFool"], "epsilon": 0.3, "repeats": 1, "samples": 5}
    measure_and_store(LinearDiscriminantAnalysis, blobs, system="s", home=program.home, **options)
    rows = program.rows("SELECT method, norm, epsilon FROM own_measurements ORDER BY method")
    assert [tuple(row.values()) for row in rows] == [("DeepFool", None, None), ("FGSM", "linf", 0.3)]


def test_a_rate_counts_as_many_trials_as_rows_were_attacked(program, blobs):
    options = {"attacks": ["FGSM"], "epsilon": 0.3, "repeats": 1, "samples": 60, "detector": True, "reducts": 10}
    plain, detected = measure_and_store(
        LinearDiscriminantAnalysis, blobs, system="s", home=program.home, **options
    ).measured
    assert 50 < plain.n_attacked == detected.n_attacked <= 60
    assert program.column("SELECT n_samples FROM own_measurements ORDER BY defence") == [plain.n_attacked, None]


def test_the_core_runs_without_the_extra_and_says_what_to_install(program):
    hiding = (
        "import sys; sys.modules.update(art=None, sklearn=None, scipy=None); from attackbase.cli import main; main()"
    )
    command = [sys.executable, "-P", "-c", hiding, "measure", "a:b", "c.csv", "--target", "y", "--system", "s"]
    done = subprocess.run(command, env=program.environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith('pip install ".[lab]"\n')
