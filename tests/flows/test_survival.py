"""Crashes, signals, a full disk and other processes."""

import resource
import signal
import subprocess
import sys

import psutil
import pytest
from attackbase.extractors.job import Job
from attackbase.flows.workers.local import local_workers
from attackbase.schemas.settings import Settings
from papers import RATES, TITLES, paper_pdf, slow_pdf
from program import descendants, have_ended, wait_for, workers


def start_and_reach_the_slow_file(program, folder):
    (folder / "1-slow.pdf").write_bytes(slow_pdf())
    process = program.start("ingest", folder, "--no-starter", "--workers", "1")
    while "Mining 1/3" not in (line := process.stderr.readline()):
        assert line
    [worker] = workers(process)
    before = worker.cpu_times().user
    wait_for(lambda: worker.cpu_times().user > before + 0.2)
    return process, worker


def assert_the_next_run_finishes(program, folder):
    (folder / "1-slow.pdf").unlink(missing_ok=True)
    program("ingest", folder)
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert "running" not in program.column("SELECT status FROM runs")


def test_a_crashed_worker_costs_one_paper(program, folder):
    process, worker = start_and_reach_the_slow_file(program, folder)
    worker.send_signal(signal.SIGSEGV)
    program.finish(process, 3)
    assert "crashed" in program("status").stdout
    assert program.column("SELECT count(*) FROM attack_records") == [2]


def test_a_worker_that_is_killed_between_jobs_is_replaced():
    job, others = Job(b"no PDF", False, False, False, 9, "llm"), set(workers(psutil.Process()))
    with local_workers(Settings(), 1) as pool:
        assert "not a PDF" in str(pool.outcome(pool.submit(job)))
        [worker] = set(workers(psutil.Process())) - others
        worker.kill()
        wait_for(lambda: not pool._pool.active)
        assert "not a PDF" in str(pool.outcome(pool.submit(job)))


def test_a_slow_file_does_not_hold_back_the_progress_of_the_others(program, folder):
    (folder / "0-slow.pdf").write_bytes(slow_pdf())
    process = program.start("ingest", folder, "--no-starter", "--workers", "2")
    while "Mining 2/3" not in (line := process.stderr.readline()):
        assert line
    process.terminate()
    program.finish(process, 130)
    assert line.endswith(" 1.pdf\n")
    assert len(list(program.home.glob("parsed/*/*"))) == 2


def test_a_file_past_the_time_limit_fails_alone(program, folder):
    (folder / "1-slow.pdf").write_bytes(slow_pdf())
    program.environment["ATTACKBASE_MAX_SECONDS"] = "6"
    program.finish(program.start("ingest", folder, "--no-starter"), 3)
    assert "more than 6 seconds" in program("status").stdout
    assert program.column("SELECT count(*) FROM attack_records") == [2]


def test_kill_leaves_no_orphan_and_a_second_writer_is_told_who_has_the_lock(program, folder):
    process, _ = start_and_reach_the_slow_file(program, folder)
    children = descendants(process)
    assert f"'attackbase ingest' (process {process.pid} " in program("ingest", folder, status=1).stderr
    assert "Running now" in program("status").stdout
    process.kill()
    program.finish(process, -signal.SIGKILL)
    wait_for(lambda: have_ended(children), 30)
    assert_the_next_run_finishes(program, folder)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_what_it_has(program, folder, stop):
    process, _ = start_and_reach_the_slow_file(program, folder)
    children = descendants(process)
    process.send_signal(stop)
    program.finish(process, 130)
    wait_for(lambda: have_ended(children), 30)
    assert program.rows("SELECT status, n_mined FROM runs") == [{"status": "interrupted", "n_mined": 1}]
    assert_the_next_run_finishes(program, folder)


def test_a_write_that_fails_leaves_the_warehouse_as_it_was(program, folder):
    program("ingest", folder / "0.pdf", "--no-starter")
    before = (program.home / "attacks.duckdb").read_bytes()
    for room in (100_000, len(before)):
        limit = lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
        assert "which is unchanged" in program.finish(program.start("ingest", folder, preexec_fn=limit), 1).stderr
        assert (program.home / "attacks.duckdb").read_bytes() == before
    assert_the_next_run_finishes(program, folder)


def test_another_process_may_hold_the_warehouse_open(program, folder):
    program("ingest", folder, "--no-starter")
    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=True); print('open', flush=True); input();"
        "print(db.execute('SELECT count(*) FROM papers').fetchone()[0])"
    )
    command = [sys.executable, "-c", script, program.home / "attacks.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reader:
        assert reader.stdout.readline() == "open\n"
        (folder / "2.pdf").write_bytes(paper_pdf(TITLES[2]))
        program("ingest", folder)
        assert reader.communicate("\n")[0] == "2\n"
    assert program.column("SELECT count(*) FROM papers") == [3]
