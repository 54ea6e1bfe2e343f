"""Gives a flow a Prefect server: the user's, or a private one on loopback."""

import logging
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...schemas.errors import AttackbaseError
from ...schemas.home import Home
from ..processes import guarded_program, module_command

log = logging.getLogger(__name__)

_STOP_SECONDS = 10
# The user's environment overrides these.
_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # No flow uses a block, and registering them slows each start.
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}


@dataclass(frozen=True)
class Server:
    environment: dict[str, str]  # for a process that is to use it
    process: subprocess.Popen | None = None  # None for the user's server
    log_file: Path | None = None

    @property
    def address(self) -> str:
        return self.environment["PREFECT_API_URL"].rstrip("/")


def has_own_server() -> bool:
    return bool(os.environ.get("PREFECT_API_URL"))


@contextmanager
def prefect_server(home: Home, *, ui_port: int | None = None) -> Iterator[Server]:
    """Does not wait for a private server to answer, so that the flow's process can start beside it."""
    environment = _DEFAULTS | os.environ
    if has_own_server():
        yield Server(environment)
        return
    port = _free_port(ui_port)
    no_proxy = environment.get("no_proxy") or environment.get("NO_PROXY")
    environment |= {
        "PREFECT_HOME": str(home.prefect),
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "no_proxy": ",".join(filter(None, [no_proxy, "127.0.0.1"])),
    }
    # Prefect would unpack its UI among the installed packages, which may be read-only.
    environment.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home.prefect / "ui"))
    command = [*module_command("prefect"), "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    command += [] if ui_port else ["--no-ui", "--no-scheduler"]
    home.prefect.mkdir(parents=True, exist_ok=True)
    log_file = home.prefect / ("schedule-server.log" if ui_port else "server.log")
    log.info("Starting a Prefect server on 127.0.0.1:%d", port)
    with log_file.open("wb") as output, guarded_program(command, environment, output, output) as process:
        try:
            yield Server(environment, process, log_file)
        finally:
            # Lets it store the last task states.
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted or 0)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        advice = "give another --port, or set PREFECT_API_URL to use a server that runs already"
        raise AttackbaseError(f"port {wanted} cannot be used ({os.strerror(error.errno or 0)}): {advice}") from error
