"""A real scheduler with two worker processes."""

import os
import sys

import psutil
import pytest
from attackbase.extractors.job import Job
from attackbase.flows.workers import dask as cluster_module
from attackbase.flows.workers.dask_worker import mine_in_subprocess
from attackbase.schemas.errors import AttackbaseError, UsageError
from attackbase.schemas.settings import Settings
from cluster import running_cluster
from distributed import Client
from in_process import InProcess
from literature import facts
from papers import TITLES, paper_pdf, slow_pdf
from program import have_ended, wait_for, workers


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        running_cluster(tmp_path_factory.mktemp("dask"), n_workers=2) as (_, address),
        Client(address, set_as_default=False) as client,
    ):
        client.wait_for_workers(2, timeout=180)
        yield client


def worker_at_work(client):
    def busy():
        for pid in client.run(os.getpid).values():
            worker = psutil.Process(pid)
            for reader in workers(worker):
                if reader.status() == psutil.STATUS_RUNNING:
                    return worker, reader
        return None

    return wait_for(busy)


def test_a_cluster_gives_the_rows_of_a_local_run_though_a_worker_is_killed(program, folder, cluster, tmp_path):
    for number in (2, 3):
        (folder / f"{number}.pdf").write_bytes(paper_pdf(TITLES[number]))
    (folder / "4-other-version.pdf").write_bytes(paper_pdf(TITLES[0], n_pages=2))
    (folder / "5-empty.pdf").write_bytes(b"")
    local = InProcess(tmp_path / "local")
    local("ingest", folder, "--no-starter", status=3)

    process = program.start("ingest", folder, "--no-starter", "--dask", cluster.scheduler.address)
    worker, reader = worker_at_work(cluster)
    worker.kill()
    assert "4 files mined" in program.finish(process, 3).stdout
    assert facts(program) == facts(local)
    wait_for(lambda: have_ended([reader]), 30)


def test_a_time_limit_costs_one_paper(program, folder, cluster):
    (folder / "0-slow.pdf").write_bytes(slow_pdf())
    program.environment["ATTACKBASE_MAX_SECONDS"] = "6"
    program("ingest", folder, "--no-starter", "--dask", cluster.scheduler.address, status=3)
    [cause] = program.column("SELECT cause FROM failures")
    assert "more than 6 seconds" in cause
    assert program.column("SELECT count(*) FROM attack_records") == [2]


def test_another_version_is_refused_at_the_start_and_with_each_job(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "mining_version", lambda _: "0.0.1")
    with pytest.raises(AttackbaseError, match=r"the Dask worker tcp:.* runs attackbase .*, and this machine 0\.0\.1"):
        cluster_module.check_cluster(Settings(dask=cluster.scheduler.address))
    job = Job(paper_pdf(), False, False, False, 9, "rules")
    with pytest.raises(AttackbaseError, match=r"this machine 0\.0\.1"):
        cluster.submit(mine_in_subprocess, job, 60, "0.0.1").result()


def test_a_lost_scheduler_ends_the_run_with_one_line_and_fails_no_paper(program, folder, tmp_path):
    with running_cluster(tmp_path, n_workers=0) as (scheduler, address):
        process = program.start("ingest", folder, "--no-starter", "--dask", address)
        while "no worker yet" not in (line := process.stderr.readline()):
            assert line
        scheduler.kill()
        assert "was lost" in program.finish(process, 1).stderr
    assert program.rows("FROM failures") == []


def test_a_missing_scheduler_or_extra_is_named(monkeypatch):
    settings = Settings(dask="tcp://127.0.0.1:1")
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with pytest.raises(AttackbaseError, match=f"no Dask scheduler answers at {settings.dask}"):
        cluster_module.check_cluster(settings)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match="the extra 'dask'"):
        cluster_module.check_cluster(settings)
