"""Runs a flow in a child process, and shows its log here.

Prefect takes over the logging, signal handlers and exit of the process that imports it, and retries a lost server for
minutes. A child can be stopped, and leaves the caller, which may be a notebook, as it was.
"""

import json
import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from tempfile import NamedTemporaryFile
from typing import IO, Any

from pydantic import SecretStr
from pydantic_core import to_jsonable_python

from ...schemas.errors import AttackbaseError, UsageError
from ...schemas.home import Home
from ...schemas.settings import load_settings
from ...warehouse.engine import Row
from ...warehouse.locks import running_command
from ..processes import guarded_program, module_command
from .relay import IS_RELAYED, Kind, receive
from .server import Server, prefect_server

log = logging.getLogger(__name__)

_START_SECONDS = 180
# How long a server that is busy or restarting may be silent.
_OUTAGE_SECONDS, _SCHEDULE_OUTAGE_SECONDS = 15, 20
# After an interrupt: the time to tell the server, and the most that publishing the run may take.
_STOP_SECONDS, _PUBLISH_SECONDS = 20, 120
_LOST = "the Prefect server stopped answering; what was finished is kept"


def run_flow(flow: str, home: Home, flags: dict[str, Any], **parameters: Any) -> Row:
    """Runs a flow of `definitions` once, and returns the run's summary."""
    summaries: list[Row] = []
    with prefect_server(home) as server:
        FlowProcess(home, server, on_summary=summaries.append).run(flow, flags, parameters)
    return summaries[0]


class FlowProcess:
    def __init__(
        self, home: Home, server: Server, on_summary: Callable[[Row], None], on_ready: Callable[[], None] = lambda: None
    ) -> None:
        self._home, self._server, self._on_summary, self._on_ready = home, server, on_summary, on_ready
        self._messages: SimpleQueue[tuple[Kind, Any]] = SimpleQueue()
        self._is_ready = self._is_lost = self._has_summary = False
        self._error: AttackbaseError | None = None

    def run(self, flow: str, flags: dict[str, Any], parameters: Row, schedule: dict[str, str] | None = None) -> None:
        """With a `schedule` of name, cron and timezone, it serves the flow until it is interrupted."""
        home, server = self._home, self._server
        # Prefect stores and shows parameters, so a key among the flags goes through the environment.
        keys = {name: key for name, key in load_settings(home, **flags) if name in flags and isinstance(key, SecretStr)}
        flags = {name: value for name, value in flags.items() if name not in keys}
        job = {
            "flow": flow,
            "parameters": {"home": str(home.root), "flags": flags, **parameters},
            "schedule": schedule,
            "start": _START_SECONDS if server.process else 0,
            "outage": _SCHEDULE_OUTAGE_SECONDS if schedule else _OUTAGE_SECONDS,
        }
        environment = server.environment | {IS_RELAYED: "1", "PYTHONSAFEPATH": "1"}
        environment |= {f"ATTACKBASE_{name.upper()}": key.get_secret_value() for name, key in keys.items()}
        home.prefect.mkdir(parents=True, exist_ok=True)
        log_file = home.prefect / f"{'runner' if schedule else flow}.log"
        # A file, since the paths to ingest may not fit on a command line.
        with NamedTemporaryFile("w", suffix=".json") as job_file, log_file.open("wb") as errors:
            print(json.dumps(job, default=to_jsonable_python), file=job_file, flush=True)
            command = [*module_command(f"{__package__}.flow_process"), job_file.name]
            with guarded_program(command, environment, subprocess.PIPE, errors) as process:
                reader = threading.Thread(target=self._read, args=(process.stdout,), daemon=True)
                reader.start()
                try:
                    self._follow(lambda: process.poll() is None and not self._is_lost)
                finally:
                    self._stop(process, signal.SIGTERM if schedule else signal.SIGINT)
                    reader.join(1)
                    self._follow(lambda: not self._messages.empty())
        if self._has_summary and not schedule:
            return
        if self._is_lost:
            raise AttackbaseError(
                _LOST if self._is_ready else f"the Prefect server did not start; see {server.log_file}"
            )
        raise self._error or AttackbaseError(
            f"the flow's process ended with status {process.returncode}; see {log_file}"
        )

    def _read(self, lines: IO[bytes]) -> None:
        with suppress(ValueError):  # the pipe was closed
            for message in receive(lines):
                self._messages.put(message)

    def _follow(self, goes_on: Callable[[], bool]) -> None:
        while goes_on():
            with suppress(Empty):
                self._handle(*self._messages.get(timeout=0.05))
            if self._server.process and self._server.process.poll() is not None:
                self._is_lost = True

    def _handle(self, kind: Kind, content: Any) -> None:
        match kind:
            case "log":
                level, message, progress = content
                log.log(level, "%s", message, extra={"progress": progress} if progress else {})
            case "ready":
                self._is_ready = True
                self._on_ready()
            case "summary":
                self._has_summary = True
                self._on_summary(content)
            case "error":
                message, is_usage = content
                self._error = UsageError(message) if is_usage else AttackbaseError(message)
            case "lost":
                self._is_lost = True

    def _stop(self, process: subprocess.Popen, stop: signal.Signals) -> None:
        """On SIGTERM, Prefect's runner cancels the run under way and pauses the deployment."""
        if process.poll() is not None or not self._is_ready or os.name != "posix":
            return
        if self._is_lost:
            # The runner cannot cancel without its server, so the run is signalled too.
            os.killpg(process.pid, stop)
        else:
            process.send_signal(stop)
        began = time.monotonic()

        def is_stopping() -> bool:
            seconds = time.monotonic() - began
            is_reporting = seconds < _STOP_SECONDS and not self._is_lost
            is_publishing = seconds < _PUBLISH_SECONDS and running_command(self._home) is not None
            return process.poll() is None and (is_reporting or is_publishing)

        self._follow(is_stopping)
