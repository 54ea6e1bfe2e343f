import json
import os
import pty
from pathlib import Path

import pytest
from attackbase.cli.views.risks import print_top_risks
from attackbase.scoring.risk import assess
from attackbase.scoring.risk.profiles import parse_profile, read_profiles
from attackbase.scoring.risk.template import render_profile
from in_process import InProcess
from risk_cases import assistant, exposed

pytestmark = pytest.mark.usefixtures("small_starter")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return InProcess(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def example(program, tmp_path_factory):
    path = tmp_path_factory.mktemp("profiles") / "example.yaml"
    program("profile", "--example", path)
    return path


def on_terminal(program, typed, *arguments, status=0):
    ours, theirs = pty.openpty()
    process = program.start(*arguments, stdin=theirs, stdout=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    process.communicate()
    os.close(ours)
    assert process.returncode == status
    return shown.decode()


def test_json_agrees_with_the_function(program, example):
    result = json.loads(program("assess", example, "--json").stdout)
    risks = assess(example, home=program.home).risks
    assert [(r["attack"], r["family"]) for r in result["risks"]] == [(r.attack.id, r.family) for r in risks]
    assert [r["score"] for r in result["risks"]] == pytest.approx([r.score for r in risks], abs=1e-6)
    assert result["provenance"]["n_papers"] >= len(result["papers"]) > 0
    assert result["profiles"][0]["file_name"] == "example.yaml"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "Single changes"),
        (["--all", "--formulas", "Paper"], "with the paper formulas"),
        (["--retrain", "--set", "Query volume=Tens"], "What if: query_volume=tens, adversarial retraining"),
        (["--explain", "1"], "Score (Eq. 8 and 9)"),
        (["--explain", "evasion.white_box"], "It needs model_knowledge to be at least complete"),
    ],
)
def test_output_fits_80_columns(program, example, options, expected):
    shown = program("assess", example, *options).stdout
    assert expected in shown
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "query_volume=ten"], "Did you mean 'tens'?"),
        (["--set", "query_volume"], "QUESTION=ANSWER"),
        (["--explain", "evasoin"], "Did you mean 'evasion'?"),
        (["--fail-above", "70"], "from 0 to 10"),
        (["--fail-above", "nan"], "from 0 to 10"),
        (["--baseline", "absent.json"], "No such file"),
        (["--baseline", __file__], "is not what 'attackbase assess --json' prints"),
        (["--explain", "99"], "there is no rank '99'"),
    ],
)
def test_wrong_usage_is_named(program, example, options, cause):
    assert cause in program("assess", example, *options, status=2).stderr


def test_own_measurements_count_for_their_system_alone(tmp_path):
    program = InProcess(tmp_path / "home")
    (tmp_path / "own.csv").write_text(
        "family,knowledge,domain,mode,success_rate\nevasion,white_box,vision,digital,0.25\n"
    )
    program("import", tmp_path / "own.csv", "--system", "north-gate")
    result = assess(exposed("North gate"), exposed("South gate"), home=program.home)
    north, south = (
        next(v for r in result.risks for v in r.variants if r.profile is p and v.attack.id == "evasion.white_box")
        for p in result.profiles
    )
    assert (north.evidence_summary, south.n_own_measurements) == ("1 own", 0)
    assert north.explanation.modes[0].success_rate.value == pytest.approx(0.25, abs=0.05)
    assert any("'north-gate' update" in note for note in result.notes)


def test_the_gate_sets_the_status_and_still_prints_the_result(program, example, tmp_path):
    assert "passed" in program("assess", example, "--fail-above", "10").stderr
    failed = program("assess", example, "--fail-above", "1", "--json", status=4)
    assert "evasion in Damage claims" in failed.stderr and not json.loads(failed.stdout)["gate"]["passed"]
    (old := tmp_path / "old.json").write_text(failed.stdout, encoding="utf-16")  # as PowerShell redirects it
    assert "No score has moved" in program("assess", example, "--baseline", old, "--fail-above", "1").stdout
    shown = program("assess", example, "--baseline", old, "--set", "input_validation=none", status=4).stdout
    assert "evasion: profile +" in shown and "input_validation basic → none" in shown
    assert "is the baseline" in program("assess", example, "--baseline", old, "--atlas", old, status=2).stderr


def test_a_folder_gives_a_portfolio(program, tmp_path):
    assert "holds no .yaml file" in program("assess", tmp_path, status=2).stderr
    for name, access in (("Inner", "very_hard"), ("Outer", "easy")):
        (tmp_path / f"{name}.yaml").write_text(render_profile(assistant(system=name, digital_access=access)))
    lines = program("assess", tmp_path, "--portfolio").stdout.splitlines()
    assert [line.split()[0] for line in lines[2:4]] == ["Outer", "Inner"]
    assert any("for 2 profiles: Outer, Inner" in line for line in lines)


def test_the_demos_example_shows_five_risks(program, example, capsys):
    print_top_risks(assess(example, home=program.home))
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[2:3].isdigit()] == list("12345")


def test_profile_overwrites_only_when_told(program, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("mine")
    assert "--force" in program("profile", "-o", path, status=1).stderr
    assert path.read_text() == "mine"
    program("profile", path, "--force")
    assert path.read_text() == render_profile() == program("profile").stdout


def test_a_terminal_gets_the_questions(program, tmp_path):
    typed = (
        "Gate\n\na visitor\nvison\n2\nback\nCV\n" + "?\n" * 2 + "cnn\nown\n" + "?\n" * 32 + "4\nJPEG, distillation\n"
    )
    shown = on_terminal(program, typed, "profile", tmp_path / "p.yaml")
    (profile,) = read_profiles([tmp_path / "p.yaml"])
    assert "Did you mean 'vision'?" in shown
    assert list(profile.answers.values()) == ["vision", *["unknown"] * 2, "cnn", "own", *["unknown"] * 32, "high"]
    assert "RAG" not in shown and profile.defences == ("JPEG", "distillation")


def test_an_old_profile_is_asked_only_what_it_lacks(program, tmp_path):
    old, new = Path(__file__).parents[2] / "examples/profiles/image_ranking.yaml", tmp_path / "new.yaml"
    program("profile", new, "--from", old, typed="own\ncheat\n2\nno\n\n", is_terminal=True)
    before, after = read_profiles([old, new])
    added = {"model_source": "own", "attacker_goal": "cheat", "attacker_means": "skilled", "federated_training": "none"}
    assert {name: a for name, a in after.answers.items() if a != before.answers[name]} == added
    assert parse_profile(program("profile", "--from", old).stdout).answers == before.answers


def test_an_interview_that_is_broken_off_loses_nothing(program, tmp_path):
    path = tmp_path / "p.yaml"
    program("profile", path, typed="Gate\n\na visitor\nnlp\n", is_terminal=True, status=130)
    program("profile", path, "--force", typed="Door\n", is_terminal=True, status=130)
    assert "domain: nlp\n" in path.read_text()
