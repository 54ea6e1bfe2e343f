"""The ways to run a night. `run` returns the exit status and the log."""

import multiprocessing
import os
import socket
import sys
import threading
import time
from contextlib import ExitStack, suppress
from unittest.mock import patch

import httpx
from program import have_ended, wait_for, workers

_SECONDS = 900  # a night that takes longer hangs
_STATUSES = {"Completed": 0, "Partial": 3, "Failed": 1, "Crashed": -9}
_LIBRARIES = [
    "attackbase.cli.app",
    "attackbase.extractors.parse",
    "attackbase.extractors.rules",
    "attackbase.flows.commands",
    "attackbase.flows.stages.llm.live",
    "attackbase.flows.stages.llm.submit",
    "attackbase.reports",
    "attackbase.schemas.checks",
    "openai.resources",
    "pandera.backends.polars.builtin_checks",
    "pandera.backends.polars.container",
    "time_machine",
]


class Runner(ExitStack):
    def __init__(self, program):
        super().__init__()
        self.program = program


class Forked(Runner):
    """`attackbase refresh` without Prefect, whose start takes longer than a night. The libraries are imported once."""

    is_quick = False

    def run(self):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_LIBRARIES)
        reader, writer = context.Pipe(duplex=False)
        process = context.Process(target=_refresh, args=(self.program.environment, writer, self.is_quick))
        process.start()
        writer.close()
        (timer := threading.Timer(_SECONDS, process.kill)).start()
        with reader, open(reader.fileno(), closefd=False) as log:
            text = log.read()
        process.join()
        timer.cancel()
        return process.exitcode, text


class Quick(Forked):
    """Also draws no report, and forks its workers."""

    is_quick = True


def _refresh(environment, log, is_quick):
    from attackbase.cli import main
    from attackbase.flows import commands, pipelines
    from attackbase.flows.state.run import open_run
    from attackbase.schemas.settings import load_settings

    from .hook import sitecustomize  # noqa: F401

    def run_flow(flow, home, flags, **parameters):
        with open_run(home, load_settings(home, **flags), flow) as run:
            pipelines.refresh(run, **parameters)
        return run.summary

    os.environ.clear()
    os.environ |= environment
    for stream in (1, 2):
        os.dup2(log.fileno(), stream)
    sys.stdout, sys.stderr = (open(stream, "w", buffering=1, closefd=False) for stream in (1, 2))  # noqa: SIM115
    sys.argv, commands.run_flow = ["attackbase", "refresh"], run_flow
    if is_quick:
        patch("attackbase.reports.write_trend_report").start()
        patch("multiprocessing.get_context", return_value=multiprocessing.get_context("fork")).start()
    main()


class Scheduled(Runner):
    """One `attackbase schedule` for all nights, which must outlive them. Each run is ordered through its API."""

    def __enter__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._api = self.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}/api", timeout=60))
        self.program.environment["PREFECT_RUNNER_POLL_FREQUENCY"] = "3"
        self._process, self._lines = self.program.start("schedule", "--cron", "0 2 29 2 *", "--port", port), []
        self.callback(self._process.kill)
        for stream in (self._process.stdout, self._process.stderr):
            threading.Thread(target=self._lines.extend, args=(stream,), daemon=True).start()
        [self._deployment] = self._until(lambda: self._ask("POST", "/deployments/filter"))
        return self

    def run(self):
        order, n_lines = f"/deployments/{self._deployment['id']}/create_flow_run", len(self._lines)
        flow_run = self._until(lambda: self._ask("POST", order, json={"state": {"type": "SCHEDULED"}}))
        processes = self._until(lambda: workers(self._process))
        self._until(lambda: have_ended(processes))
        status = 1  # on a full disk, the server cannot store that the run has failed
        for _ in range(20):
            state = (self._ask("GET", f"/flow_runs/{flow_run['id']}") or {}).get("state_name")
            if state in _STATUSES:
                status = _STATUSES[state]
                break
            time.sleep(1)
        return status, "".join(self._lines[n_lines:])

    def _ask(self, method, path, **options):
        with suppress(httpx.HTTPError):
            return self._api.request(method, path, **options).raise_for_status().json()

    def _until(self, condition):
        def holds():
            assert self._process.poll() is None, "the schedule has ended: " + "".join(self._lines[-5:])
            return condition() or time.sleep(1)

        return wait_for(holds, _SECONDS)
