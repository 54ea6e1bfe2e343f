"""Locks that say who holds them. The system frees a lock when its process dies."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Literal

from filelock import FileLock, Timeout

from ..schemas.errors import AttackbaseError
from ..schemas.home import Home

# "run" is held for a whole mining run; "publish" only while one change is written, so short commands get their turn.
LockName = Literal["run", "publish"]


@contextmanager
def hold(home: Home, name: LockName, command: str, wait_seconds: float) -> Iterator[None]:
    home.locks.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.locks / f"{name}.lock")
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise AttackbaseError(f"the warehouse is locked by {_holder(home, name)}; try again when it ends") from None
    try:
        since = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        note = f"'attackbase {command}' (process {os.getpid()} on {socket.gethostname()}, since {since})"
        (home.locks / f"{name}.holder").write_text(note, encoding="utf-8")
        yield
    finally:
        lock.release()


def running_command(home: Home) -> str | None:
    """Who is mining now, if anyone."""
    try:
        with FileLock(home.locks / "run.lock", timeout=0):
            return None
    except Timeout:
        return _holder(home, "run")
    except OSError:
        return None  # a home that we may only read


def _holder(home: Home, name: LockName) -> str:
    with suppress(FileNotFoundError):
        if note := (home.locks / f"{name}.holder").read_text(encoding="utf-8"):
            return note
    return "another attackbase process"
