import json
import shutil

import pytest
from advice_server import adviser
from attackbase.cli.views.explanations import print_explanation
from attackbase.scoring.risk.datafiles import EXAMPLE_PROFILE
from attackbase.scoring.risk.template import render_profile
from html_page import by_id, parse_page, text_of
from in_process import InProcess
from llm_server import error
from loopback import Loopback, in_turn
from risk_cases import assessed, exposed, paper

pytestmark = pytest.mark.usefixtures("small_starter")


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def home(shared_home):
    shutil.rmtree(shared_home / "replies", ignore_errors=True)
    return shared_home


def with_llm(home, server):
    return InProcess(home, OPENAI_API_KEY="a-made-up-key", OPENAI_BASE_URL=server.url, ATTACKBASE_LLM_MODEL="small")


def answer_lines(text):
    return [line for line in text.splitlines() if line and (line[0] != "#" or line.startswith("#   "))]


def test_nothing_is_sent_unless_asked_and_the_llm_moves_no_score(home, tmp_path):
    report, layer = tmp_path / "risks.html", tmp_path / "layer.json"
    with Loopback(adviser()) as server:
        program = with_llm(home, server)
        program("profile")
        shown = program("assess", EXAMPLE_PROFILE, "--all").stdout
        usual = json.loads(program("assess", EXAMPLE_PROFILE, "--json", "-o", report, "--atlas", layer).stdout)
        assert server.requests == []
        asked = json.loads(program("assess", EXAMPLE_PROFILE, "--json", "--llm", "-o", report).stdout)
        assert "from the cache" in program("assess", EXAMPLE_PROFILE, "--llm").stderr
        assert len(server.requests) == 1
    assert all(words in shown for words in ("Collusion", " → ", "A conjecture", "Scenarios, from a template"))
    assert json.loads(layer.read_text())["techniques"]
    assert "written by the LLM small" in text_of(by_id(parse_page(report.read_text("utf-8")), "risk-1"))
    ours, theirs = ([risk.pop("scenario") for risk in result["risks"]] for result in (usual, asked))
    assert usual == asked
    assert [scenario and scenario["llm_model"] for scenario in theirs[:6]] == ["small"] * 5 + [None]
    assert (ours[0]["llm_model"], "Damage claims" in ours[0]["text"], theirs[0]["text"]) == (None, True, "Tale 1.")
    ends = {chain[-1]["second"]["rank"] for risk in usual["risks"] for chain in risk["collusion"]["chains"]}
    assert ends and ends <= {1, 2, 3, 4, 5}


def test_the_llms_text_cannot_steer_the_terminal(home):
    with Loopback(adviser("\x1b[2J[red]Tale {}")) as server:
        shown = with_llm(home, server)("assess", EXAMPLE_PROFILE, "--llm").stdout
    assert "written by the LLM small" in shown
    assert "[red]Tale 1" in shown
    assert "\x1b" not in shown


def test_describe_changes_the_questions_and_no_id_or_scale(home):
    with Loopback(adviser("Of the gate: {}?\ntask: control")) as server:
        written = with_llm(home, server)("profile", "--describe", "Reads badges.").stdout
    assert "# Of the gate: digital_access?" in written
    standard = render_profile().replace('description: ""', 'description: "Reads badges."')
    assert answer_lines(written) == answer_lines(standard)


@pytest.mark.parametrize("command", [["assess", EXAMPLE_PROFILE, "--llm"], ["profile", "--describe", "Reads badges."]])
def test_a_missing_or_failing_llm_is_an_error_and_nothing_is_written(home, tmp_path, command):
    command = [*command, "-o", tmp_path / ("out.html" if command[0] == "assess" else "out.yaml")]
    assert "no LLM is set" in InProcess(home)(*command, status=2).stderr
    with Loopback(in_turn(error(401, "invalid_api_key"))) as server:
        failed = with_llm(home, server)(*command, status=1)
    assert ("refused the API key" in failed.stderr, failed.stdout, list(tmp_path.iterdir())) == (True, "", [])


def test_a_wrong_file_is_refused_before_the_llm_is_asked(home, tmp_path):
    profile = tmp_path / "gate.json"
    profile.write_bytes(EXAMPLE_PROFILE.read_bytes())
    with Loopback(adviser()) as server:
        program = with_llm(home, server)
        assert "one of the profiles" in program("assess", profile, "--llm", "--atlas", profile, status=2).stderr
        assert "ends in .html" in program("assess", profile, "--llm", "-o", profile, status=2).stderr
    assert (server.requests, profile.read_bytes()) == ([], EXAMPLE_PROFILE.read_bytes())


def test_the_sources_come_last(home):
    shown = InProcess(home)("assess", EXAMPLE_PROFILE).stdout
    assert shown.split("\n\n")[-1].startswith("Made by attackbase")


def test_an_explanation_says_that_a_rate_is_borrowed(capsys):
    assessment = assessed(exposed(), [paper("a", 0.9)])
    for route, is_borrowed in (("white_box", False), ("score", True)):
        print_explanation(assessment, f"evasion.{route}")
        assert ("borrowed from 1 paper" in " ".join(capsys.readouterr().out.split())) == is_borrowed
