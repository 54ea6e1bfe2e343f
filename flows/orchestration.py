"""Gives a flow a Prefect server: the user's, or a private one on loopback. Prefect is not imported here."""

import logging
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx

from ..schemas.errors import AttackbaseError
from ..schemas.home import Home
from .processes import guarded_program

log = logging.getLogger(__name__)

_START_SECONDS = 180
_DRAIN_SECONDS = 10
# Prefect reads these when it is imported.
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # The temporary server outlives a killed run, and dies too early at a Ctrl-C.
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
    # Prefect's log goes to its server. The console gets ours, which has causes rather than tracebacks.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_EXTRA_LOGGERS": "attackbase",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
}


def has_own_server() -> bool:
    return bool(os.environ.get("PREFECT_API_URL"))


@contextmanager
def prefect_server(home: Home, *, port: int | None = None, with_ui: bool = False) -> Iterator[str]:
    """Enter this before anything imports Prefect. It yields the address of the API."""
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    if has_own_server():
        address = os.environ["PREFECT_API_URL"].rstrip("/")
        if not _answers(address):
            raise AttackbaseError("no Prefect server answers at PREFECT_API_URL: start it, or unset the variable")
        with _drained():
            yield address
        return
    port = port or _free_port()
    address = f"http://127.0.0.1:{port}/api"
    home.prefect.mkdir(parents=True, exist_ok=True)
    os.environ.update(PREFECT_HOME=str(home.prefect), PREFECT_API_URL=address)
    os.environ["no_proxy"] = ",".join(
        filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
    )
    command = [sys.executable, "-P", "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    command += [] if with_ui else ["--no-ui", "--no-services"]
    log.info("Starting a Prefect server on 127.0.0.1:%d", port)
    try:
        with (
            (home.prefect / "server.log").open("wb") as output,
            guarded_program(command, dict(os.environ), output) as server,
        ):
            _wait_until_ready(server, address, home)
            with _drained():
                yield address
    finally:
        del os.environ["PREFECT_API_URL"]


@contextmanager
def _drained() -> Iterator[None]:
    """Prefect sends its last logs and events at exit. If the server has gone by then, it retries for minutes."""
    try:
        yield
    finally:
        if "prefect.flow_engine" in sys.modules:
            from prefect.events.worker import EventsWorker
            from prefect.logging.handlers import APILogWorker

            for worker in (APILogWorker, EventsWorker):
                worker.drain_all(timeout=_DRAIN_SECONDS)


def _wait_until_ready(server: subprocess.Popen, address: str, home: Home) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not _answers(address):
        if server.poll() is not None or time.monotonic() > deadline:
            raise AttackbaseError(f"the Prefect server did not start; see {home.prefect / 'server.log'}")
        time.sleep(0.5)


def _answers(address: str) -> bool:
    """Any reply will do: a server behind a login refuses this request, and Prefect has the credentials."""
    with suppress(httpx.HTTPError, httpx.InvalidURL):
        httpx.get(f"{address}/health", timeout=10, verify=False)
        return True
    return False


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
