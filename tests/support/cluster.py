"""A real Dask scheduler on loopback, with worker processes."""

import json
from contextlib import ExitStack, contextmanager

from attackbase.flows.processes import guarded_program, module_command
from program import Program, wait_for


@contextmanager
def running_cluster(folder, n_workers):
    note = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", note]
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("wb"))

        def start(*arguments):
            command = [*module_command("dask"), *map(str, (*arguments, *common))]
            return stack.enter_context(guarded_program(command, Program(folder).environment, log, log))

        scheduler = start("scheduler", "--port", 0)
        if n_workers:
            start("worker", "--nworkers", n_workers, "--nthreads", 1, "--local-directory", folder)
        wait_for(lambda: note.exists() and note.read_text().endswith("}"))
        yield scheduler, json.loads(note.read_text())["address"]
