"""The real command, with real Prefect servers."""

import os
import signal

import pytest
from literature import WORKS, artifact_of, facts, flow_runs, literature, point_at
from loopback import CHALLENGE_PAGE, SILENCE, Reply, arxiv_feed, in_turn
from markdown_it import MarkdownIt
from papers import RATES, TITLES
from program import Program, descendants, have_ended, wait_for

pytestmark = pytest.mark.xdist_group("prefect")


@pytest.fixture
def services(program):
    with literature() as services:
        point_at(program, services)
        yield services


def test_faults_that_pass_leave_the_warehouse_of_a_clean_run(program, services, prefect_api, tmp_path):
    program.environment |= {"PREFECT_API_URL": prefect_api, "ATTACKBASE_DOWNLOAD_SECONDS": "3"}
    result = program("refresh", "--no-starter")
    assert "4 new papers found, 2 files mined" in result.stdout
    assert "a run takes 50" in result.stderr
    assert [
        tuple(row.values()) for row in program.rows("SELECT title, status, is_listed_venue FROM papers ORDER BY 1")
    ] == [
        (TITLES[2], "no_pdf", True),
        (TITLES[1], "mined", False),
        (WORKS[3].title, "screened_out", False),
        (TITLES[0], "mined", True),
    ]
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert TITLES[0] in (program.home / "report.html").read_text(encoding="utf-8")
    [run] = flow_runs(prefect_api, program.home)
    assert run["state_name"] == "Completed"
    assert TITLES[0] in artifact_of(prefect_api, run)

    troubled = Program(tmp_path / "troubled")
    troubled.environment = program.environment | {"ATTACKBASE_HOME": str(troubled.home)}
    throttled, broken = Reply(status=429, headers={"Retry-After": "0"}), Reply(status=500)
    challenge = Reply(CHALLENGE_PAGE, headers={"Content-Type": "text/html"})
    faults = {
        "arxiv": [throttled, Reply(arxiv_feed(total=3)), broken],
        "openalex": [broken, Reply(status=504), Reply('{"meta": ')],
        "semantic_scholar": [throttled, throttled],
        "dblp": [challenge],
        "crossref": [broken],
        "pdf": [SILENCE, challenge, throttled, broken],
    }
    for name, replies in faults.items():
        services.handlers[name] = in_turn(*replies, services.handlers[name])
    assert "3 failed" in troubled("refresh", "--no-starter", status=3).stdout
    assert troubled.column("SELECT source FROM harvests WHERE outcome != 'complete'") == ["dblp"]
    troubled("refresh")
    assert facts(troubled) == facts(program)
    partial, whole = flow_runs(prefect_api, troubled.home)
    assert (partial["state_name"], whole["state_name"]) == ("Partial", "Completed")
    assert "blocked" in artifact_of(prefect_api, partial)


def test_no_network_is_said_before_any_server_starts(program):
    assert "no source can be reached" in program("refresh", status=1).stderr
    assert not program.home.exists()


def test_a_dry_run_says_what_it_would_fetch_and_cost_and_stores_nothing(program, services):
    said = program("refresh", "--dry-run", "--no-starter", "--max-papers", "1", "--extractor", "llm").stdout
    assert "It would fetch 1 PDF:" in said
    assert sum(title in said for title in TITLES[:2]) == 1
    assert "Waiting for a download: 1 paper; a run takes 1" in said
    assert "for about $0.05" in said
    assert not services.asked("pdf")
    assert not program.home.exists()


def test_ingest_is_a_flow_when_a_server_is_set_and_paper_text_stays_text(program, folder, prefect_api):
    program.environment["PREFECT_API_URL"] = prefect_api
    (folder / "1.pdf").rename(odd := folder / os.fsdecode(b"caf\xe9.pdf"))
    (markup := folder / "a | <b>c ![d](e) *f* `g` &amp; www.h.example.pdf").write_bytes(b"")
    assert "1 file mined" in program("ingest", odd, markup, "--no-starter", status=3).stdout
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


def test_the_death_of_the_private_server_ends_the_run_with_one_line(program, services):
    process, children = start_and_reach_a_download_that_hangs(program, services)
    [server] = [child for child in children if child.cmdline()[1:4] == ["-P", "-m", "prefect"]]
    server.send_signal(signal.SIGKILL)
    *logged, last = program.finish(process, 1).stderr.splitlines()
    assert last == "error: the Prefect server stopped answering; what was finished is kept"
    assert {line.split()[2] for line in logged} == {"INFO", "WARNING"}
    assert_the_work_is_kept(program, children)
