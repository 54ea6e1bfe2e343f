"""The ways to run a night. Each returns the exit status and the log."""

import multiprocessing
import os
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from unittest.mock import patch

import httpx
from program import wait_for

_SECONDS = 900  # a night that takes longer hangs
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
    """`attackbase refresh`, as cron starts it."""

    def __init__(self, program):
        super().__init__()
        self.program = program

    def run(self):
        process = self.program.start("refresh")
        try:
            log = "".join(reversed(process.communicate(timeout=_SECONDS)))
        finally:
            process.kill()
        return process.returncode, log


class Forked(Runner):
    """The same command without Prefect, whose start takes longer than a night. The libraries are imported once."""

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
    """One `attackbase schedule` for all nights, started again if it ends, as systemd would. Its API orders each run."""

    process = None

    def run(self):
        self._lines = []
        if not self.process or self.process.poll() is not None:
            self._start()
        status = wait_for(self._status, _SECONDS) - 100
        self._flow_run = None
        return status, "".join(self._lines)

    def _start(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._api, self._flow_run = f"http://127.0.0.1:{port}/api", None
        self.program.environment["PREFECT_RUNNER_POLL_FREQUENCY"] = "1"
        process = self.process = self.program.start("schedule", "--cron", "0 2 29 2 *", "--port", port)
        self.callback(process.kill)
        for stream in (process.stdout, process.stderr):
            threading.Thread(target=self._read, args=(stream,), daemon=True).start()

    def _read(self, stream):
        for line in stream:
            self._lines.append(line)

    def _status(self):
        """100 more than the status, or None while the night goes on."""
        if self.process.poll() is not None:
            return 100 + self.process.returncode
        with suppress(httpx.HTTPError, IndexError), httpx.Client(base_url=self._api, timeout=60) as api:
            if not self._flow_run:
                deployment = api.post("/deployments/filter").raise_for_status().json()[0]
                order = api.post(
                    f"/deployments/{deployment['id']}/create_flow_run", json={"state": {"type": "SCHEDULED"}}
                )
                self._flow_run = order.raise_for_status().json()["id"]
            threading.Event().wait(1)
            state = api.get(f"/flow_runs/{self._flow_run}").raise_for_status().json()["state_name"]
            return {"Completed": 100, "Partial": 103, "Failed": 101, "Crashed": 91}.get(state)
        threading.Event().wait(1)
        return None
