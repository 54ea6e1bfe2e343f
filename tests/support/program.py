"""Runs the real command, as a user would."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from attackbase.warehouse import connect, starter
from attackbase.warehouse.engine import select
from small_starter import WHOLE

# Nothing listens on port 1, so a test reaches only the services that it sets up.
OFFLINE = {
    "ATTACKBASE_SOURCES": "arxiv",
    **{
        f"ATTACKBASE_{service}_URL": "http://127.0.0.1:1"
        for service in ("ARXIV", "OPENALEX", "SEMANTIC_SCHOLAR", "DBLP", "CROSSREF", "GOOGLE_SCHOLAR")
    },
}
_SETTINGS = ("ATTACKBASE_", "OPENAI_", "OPENALEX_", "PREFECT_", "S2_")
_WITH_OTHER_STARTER = """
from pathlib import Path
from attackbase.cli import main
from attackbase.warehouse import starter
starter.FOLDER = Path({!r})
main()
"""


class Program:
    def __init__(self, home, **environment):
        self.home = home
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_SETTINGS)}
        self.environment = inherited | OFFLINE | {"ATTACKBASE_HOME": str(home), **environment}

    def start(self, *arguments, **options):
        entry = ("-m", "attackbase.cli")
        if starter.FOLDER != WHOLE:
            entry = ("-c", _WITH_OTHER_STARTER.format(str(starter.FOLDER)))
        command = [sys.executable, "-P", *entry, *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.environment, text=True, start_new_session=True, **pipes | options)

    def __call__(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def finish(self, process, status):
        try:
            out, err = process.communicate(timeout=400)
        finally:
            process.kill()
        assert "Traceback" not in err, err
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(process.args, status, out, err)

    def rows(self, query, *parameters):
        with connect(self.home) as db:
            return select(db, query, *parameters)

    def column(self, query, *parameters):
        return [next(iter(row.values())) for row in self.rows(query, *parameters)]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def workers(process):
    found = []
    for child in descendants(process):
        try:
            found += [child] if "spawn_main" in " ".join(child.cmdline()) else []
        except psutil.Error:
            continue
    return found


def cpu_seconds_of_children():
    """Of all that this process has started, running or ended."""
    total = sum(os.times()[2:4])
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def have_ended(processes):
    for process in processes:
        try:
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            continue
    return True
