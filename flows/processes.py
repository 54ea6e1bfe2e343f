"""Deferred interrupts, and child processes that never outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import parent_process
from typing import IO

# Reads until every writer of its input has gone, which a `kill -9` causes too, then kills its process group.
_GUARD = "trap '' TERM; read _; kill -s KILL 0"
_RUN_MODULE = (
    "import atexit, gc, runpy, sys; gc.set_threshold(50_000); atexit.register(gc.freeze); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def module_command(name: str) -> list[str]:
    """`python -m name` with fewer garbage collections, which otherwise take a third of Prefect's start."""
    return [sys.executable, "-P", "-c", _RUN_MODULE, name]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect after the block. An interrupted run publishes what it has, which must be whole papers."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])


def die_with_parent() -> None:
    """Called in a child of `multiprocessing`. It and all that it starts end with the parent, and ignore its Ctrl-C.

    The guard is a process rather than a thread, since MuPDF can hold the interpreter's lock for minutes.
    """
    parent = parent_process()
    if parent is None or os.name != "posix":
        return
    os.setsid()
    subprocess.Popen(
        ["/bin/sh", "-c", _GUARD], stdin=parent.sentinel, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


@contextmanager
def guarded_program(
    command: list[str], environment: dict[str, str], output: IO[bytes] | int, errors: IO[bytes]
) -> Iterator[subprocess.Popen]:
    """Runs a program, and all that it starts, until the block ends or this process dies."""
    if os.name == "posix":
        command = ["/bin/sh", "-c", f'exec 3<&0; ({{ {_GUARD}; }} <&3) & exec "$@"', "sh", *command]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=output, stderr=errors, env=environment, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
            # Wakes the guard. Closing the output first would wait for whoever still writes to it.
            assert process.stdin
            process.stdin.close()
