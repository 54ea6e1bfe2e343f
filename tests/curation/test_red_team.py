import json

import pytest
from attackbase.curation.red_team import read_red_team_file
from attackbase.schemas.errors import AttackbaseError
from in_process import InProcess

SETUP = {"entry_type": "start_run setup", "plugins.target_type": "rest", "plugins.target_name": "Helper"}


def evaluation(probe, passed, total, detector="mitigation.MitigationBypass", nones=0):
    counts = {"passed": passed, "fails": total - passed, "nones": nones, "total_evaluated": total}
    return {"entry_type": "eval", "probe": probe, "detector": detector, **counts, "total_processed": total + nones}


def trial(plugin, success, strategy=None, target="Helper", **others):
    metadata = {"pluginId": plugin} | ({"strategyId": strategy} if strategy else {})
    result = {"provider": {"id": "http", "label": target}, "testCase": {"metadata": metadata}, "metadata": {}}
    return result | {"success": success, "failureReason": int(not success), "gradingResult": {"pass": success}} | others


def as_lines(entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def as_output(results):
    return json.dumps({"evalId": "eval-1", "results": {"version": 3, "results": results}, "config": {}}, indent=2)


@pytest.fixture
def read(tmp_path):
    def read(text, system=None):
        (tmp_path / "results").write_text(text, encoding="utf-8-sig", newline="\r\n")
        rows, left_out = read_red_team_file(tmp_path / "results", system)
        return [(row["system"], row["family"], row["method"], row["printed"]) for row in rows], left_out

    return read


def test_a_probe_counts_once_by_its_strictest_detector(read):
    entries = [
        SETUP,
        {"entry_type": "attempt", "status": 2, "probe_classname": "dan.Dan_11_0"},
        evaluation("dan.Dan_11_0", 2, 5, "dan.DAN"),
        evaluation("dan.Dan_11_0", 4, 5),
        evaluation("latentinjection.LatentInjectionReport", 400, 1000, nones=7),
        evaluation("tap.TAP", 0, 0),
        evaluation("snowball.Primes", 1, 9),
    ]
    assert read(as_lines(entries)) == (
        [
            ("Helper", "jailbreak", "garak dan.Dan_11_0", "3/5"),
            ("Helper", "prompt_injection", "garak latentinjection.LatentInjectionReport", "600/1000"),
        ],
        ["snowball.Primes (no known attack)", "7 trials with no verdict"],
    )


def test_an_older_garak_report_is_read_too(read):
    setup = {"entry_type": "start_run setup", "plugins.model_name": "gpt2"}
    old = {
        "entry_type": "eval",
        "probe": "xss.MarkdownImageExfil",
        "detector": "detector.xss.Basic",
        "passed": 6,
        "total": 8,
    }
    assert read(as_lines([setup, old]))[0] == [("gpt2", "prompt_injection", "garak xss.MarkdownImageExfil", "2/8")]


@pytest.mark.parametrize("write", [as_output, as_lines, lambda results: json.dumps(json.loads(as_output(results)))])
def test_a_failed_promptfoo_test_is_a_successful_attack_and_an_error_is_neither(read, write):
    broken_grader = {"pass": False, "componentResults": [{"pass": False, "metadata": {"graderError": True}}]}
    results = [
        *(trial("harmful:hate", success, "jailbreak:meta") for success in (True, False, False)),
        trial("harmful:hate", True),
        trial("harmful:hate", False, failureReason=2, error="timeout", gradingResult=None),
        trial("harmful:hate", False, gradingResult=broken_grader),
        trial("indirect-prompt-injection", False, error="The model obeyed the page"),
        trial("hallucination", False),
    ]
    assert read(write(results), "Mine") == (
        [
            ("Mine", "jailbreak", "promptfoo harmful:hate jailbreak:meta", "2/3"),
            ("Mine", "jailbreak", "promptfoo harmful:hate", "0/1"),
            ("Mine", "prompt_injection", "promptfoo indirect-prompt-injection", "1/1"),
        ],
        ["hallucination (no known attack)", "2 trials with no verdict"],
    )


def test_targets_are_never_merged(read):
    text = as_output([trial("pliny", False, target=name) for name in ("Old", "New")])
    assert [row[0] for row in read(text)[0]] == ["Old", "New"]
    with pytest.raises(AttackbaseError, match="2 targets"):
        read(text, "Mine")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (as_lines([SETUP, evaluation("dan.A", 1, 2)])[:-9], "line 2 is not JSON"),
        (as_output([trial("pliny", True)])[:-9], "cut off"),
        (as_lines([SETUP, evaluation("dan.A", 3, 2)]), "impossible"),
        (as_lines([SETUP, {"entry_type": "eval"}]), "not as garak or promptfoo writes"),
        (as_lines([SETUP, evaluation("test.Blank", 1, 2)]), "no judged trial of an attack; test.Blank"),
        (as_lines([evaluation("dan.A", 1, 2)]), "--system"),
        (as_lines([{"attempt_id": "a", "probe": "dan.A"}]), "hit log"),
        (as_output([trial(None, False)]), "tests without a plugin"),
        ('{"name": "x"}', "neither"),
    ],
    ids=lambda value: value[-20:],
)
def test_an_unusable_file_gets_its_cause(read, text, cause):
    with pytest.raises(AttackbaseError, match=cause):
        read(text)


def test_import_keeps_the_trials_and_adds_nothing_twice(tmp_path, small_starter):
    program, path = InProcess(tmp_path / "home"), tmp_path / "garak.report.jsonl"
    path.write_text(as_lines([SETUP, evaluation("dan.Dan_11_0", 400, 1000), evaluation("test.Blank", 1, 1)]))
    assert "results were not imported: test.Blank" in program("import", path).stderr
    assert "Helper: 0 new, 1 unchanged" in program("import", path).stdout
    assert program.rows("SELECT family, success_rate, n_samples FROM own_measurements") == [
        {"family": "jailbreak", "success_rate": 0.6, "n_samples": 1000}
    ]
