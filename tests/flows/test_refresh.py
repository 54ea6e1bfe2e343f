"""The real command, with real Prefect servers."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest
from attackbase import flows
from attackbase.flows.processes import module_command
from literature import artifact_of, flow_runs, literature, log_of, point_at, task_runs
from loopback import CHALLENGE_PAGE, SILENCE, Reply, in_turn
from markdown_it import MarkdownIt
from papers import RATES, TITLES
from program import descendants, have_ended, wait_for


@pytest.fixture
def services(program):
    with literature() as services:
        point_at(program, services, "arxiv", "openalex", "dblp")
        yield services


def test_each_stage_is_a_task_with_its_own_state_and_log(program, services, prefect_api):
    services.handlers["dblp"] = in_turn(Reply(CHALLENGE_PAGE, headers={"Content-Type": "text/html"}))
    with patch.dict(os.environ, program.environment | {"PREFECT_API_URL": prefect_api}, clear=True):
        summary = flows.refresh(starter=False, openalex_api_key="a-secret-key")
    assert [summary[name] for name in ("n_found", "n_mined", "n_failed")] == [4, 2, 1]
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert TITLES[0] in (program.home / "report.html").read_text(encoding="utf-8")
    [run] = flow_runs(prefect_api, program.home)
    assert (run["state_name"], run["parameters"]["flags"]) == ("Partial", {"starter": False})
    assert services.asked("openalex")[0].headers["authorization"] == "Bearer a-secret-key"
    assert all(text in artifact_of(prefect_api, run) for text in (TITLES[0], "blocked"))
    tasks = {task["name"]: task for task in task_runs(prefect_api, run, last="write-report")}
    assert list(tasks)[:4] == ["search-sources", "screen-papers", "look-up-missing-links", "count-citations"]
    assert {name: task["state_name"] for name, task in tasks.items() if task["state_name"] != "Completed"} == {
        "search-sources": "Partial"
    }
    assert any("this round takes up to 50" in line for line in log_of(prefect_api, tasks["download-papers"]))
    assert any(line.startswith("Mining 2/2") for line in log_of(prefect_api, tasks["mine-files"]))


def test_prefect_yaml_deploys_to_a_pool_whose_worker_retries_a_stage_in_an_outage(program, prefect_api, tmp_path):
    def prefect(*arguments, cwd):
        settings = {"PREFECT_API_URL": prefect_api, "PREFECT_HOME": str(tmp_path / "prefect"), "DO_NOT_TRACK": "1"}
        environment = program.environment | settings | {"ATTACKBASE_PACE": "0", "ATTACKBASE_STARTER": "false"}
        command = [*module_command("prefect"), "--no-prompt", *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=400)
        assert done.returncode == 0, done.stdout + done.stderr

    (project := tmp_path / "project").mkdir()
    shutil.copy(Path(__file__).parents[2] / "prefect.yaml", project)
    httpx.post(f"{prefect_api}/work_pools/", json={"name": "attackbase", "type": "process"}).raise_for_status()
    prefect("deploy", "--all", cwd=project)
    shutil.rmtree(project)
    deployment = httpx.get(f"{prefect_api}/deployments/name/attackbase-refresh/nightly").json()
    assert deployment["schedules"][0]["schedule"]["cron"] == "30 2 * * *"
    order = {"state": {"type": "SCHEDULED"}, "parameters": {"home": str(program.home)}}
    httpx.post(f"{prefect_api}/deployments/{deployment['id']}/create_flow_run", json=order).raise_for_status()
    prefect("worker", "start", "--pool", "attackbase", "--run-once", cwd=tmp_path)
    [run] = flow_runs(prefect_api, program.home)
    [search] = task_runs(prefect_api, run, last="search-sources")
    assert (run["state_name"], search["state_name"], search["run_count"]) == ("Failed", "Failed", 3)
    assert program.rows("SELECT status, message FROM runs") == [
        {"status": "failed", "message": "no source can be reached: check the network"}
    ]


def test_a_server_that_does_not_answer_is_named(program, folder):
    program.environment["PREFECT_API_URL"] = "http://127.0.0.1:1/api"
    assert "no Prefect server answers at PREFECT_API_URL" in program("ingest", folder, status=1).stderr


def test_no_network_is_said_before_any_server_starts(program):
    assert "no source can be reached" in program("refresh", status=1).stderr
    assert not program.home.exists()


def test_a_dry_run_says_what_it_would_fetch_and_cost_and_stores_nothing(program, services):
    said = program("refresh", "--dry-run", "--no-starter", "--max-papers", "1", "--extractor", "llm").stdout
    assert "It would fetch 1 PDF:" in said
    assert sum(title in said for title in TITLES[:2]) == 1
    assert "Waiting for a download: 1 paper; a run takes 1" in said
    assert "for about $0.06" in said
    assert not services.asked("pdf")
    assert not program.home.exists()


def test_ingest_is_a_flow_when_a_server_is_set_and_paper_text_stays_text(program, folder, prefect_api):
    program.environment["PREFECT_API_URL"] = prefect_api
    (folder / "1.pdf").rename(odd := folder / os.fsdecode(b"caf\xe9.pdf"))
    (markup := folder / "a | <b>c ![d](e) *f* `g` &amp; www.h.example.pdf").write_bytes(b"")
    done = program("ingest", odd, markup, "--no-starter", status=3)
    assert "1 file mined" in done.stdout
    assert "INFO Mining 2/2" in done.stderr
    [run] = flow_runs(prefect_api, program.home)
    tokens = MarkdownIt("commonmark").enable("table").parse(artifact_of(prefect_api, run))
    pieces = [piece for token in tokens for piece in token.children or ()]
    assert {piece.type for piece in pieces} == {"text"}
    assert str(markup) in [piece.content for piece in pieces]


def start_and_reach_a_download_that_hangs(program, services):
    services.handlers["pdf"] = in_turn(services.handlers["pdf"], SILENCE)
    process = program.start("refresh", "--no-starter")
    wait_for(lambda: len(services.asked("pdf")) == 2 or process.poll() is not None)
    return process, descendants(process)


def assert_the_work_is_kept(program, children):
    wait_for(lambda: have_ended(children), 30)
    assert program.column("SELECT status FROM runs") == ["interrupted"]
    assert program.column("SELECT status FROM documents") == ["waiting"]


def test_sigterm_records_the_run_here_and_in_prefect(program, services, prefect_api):
    program.environment["PREFECT_API_URL"] = prefect_api
    process, children = start_and_reach_a_download_that_hangs(program, services)
    process.terminate()
    program.finish(process, 130)
    assert_the_work_is_kept(program, children)
    assert [run["state_type"] for run in flow_runs(prefect_api, program.home)] == ["CRASHED"]


def test_a_server_that_falls_silent_ends_the_run(program, services, shared_server, monkeypatch):
    def freeze_the_server(_):
        shared_server.process.send_signal(signal.SIGSTOP)
        return SILENCE

    monkeypatch.setattr("attackbase.flows.orchestration.launch._OUTAGE_SECONDS", 5)
    program.environment["PREFECT_API_URL"] = shared_server.address
    services.handlers["pdf"] = in_turn(services.handlers["pdf"], freeze_the_server)
    try:
        assert "the Prefect server stopped answering" in program("refresh", "--no-starter", status=1).stderr
    finally:
        shared_server.process.send_signal(signal.SIGCONT)
    assert_the_work_is_kept(program, [])


def test_the_death_of_the_private_server_ends_the_run_with_one_line(program, services, migrated_prefect):
    process, children = start_and_reach_a_download_that_hangs(program, services)
    [server] = [child for child in children if child.cmdline()[4:7] == ["prefect", "server", "start"]]
    server.send_signal(signal.SIGKILL)
    *logged, last = program.finish(process, 1).stderr.splitlines()
    assert last == "error: the Prefect server stopped answering; what was finished is kept"
    assert {line.split()[2] for line in logged} == {"INFO", "WARNING"}
    assert_the_work_is_kept(program, children)
