"""Runs jobs in worker processes, so that a crash or a hang costs one paper."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from multiprocessing import resource_tracker
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool

from ..schemas.errors import PaperError
from .interrupts import uninterrupted
from .processes import die_with_parent

Job = TypeVar("Job")
Result = TypeVar("Result")

# A fresh worker now and then returns the memory that MuPDF's caches hold on to.
_JOBS_PER_WORKER = 200
# Results that may wait in memory behind a slow job.
_MAX_HELD_BACK = 200


def run_jobs(
    work: Callable[[Job], Result], jobs: Iterable[Job], n_workers: int, max_seconds: float
) -> Generator[Result | PaperError]:
    """Outcomes in the order of the jobs, so that ids and the choice among versions do not depend on timing."""
    pool = ProcessPool(n_workers, _JOBS_PER_WORKER, _start_worker, context=multiprocessing.get_context("spawn"))  # pyright: ignore
    started: deque[Future[Result]] = deque()
    try:
        _start(pool)
        for job in jobs:
            started.append(pool.schedule(work, args=[job], timeout=max_seconds))
            # A job holds its file, so only a few may wait.
            while len(busy := [future for future in started if not future.done()]) > 2 * n_workers:
                wait(busy, return_when=FIRST_COMPLETED)
            while started and (started[0].done() or len(started) > _MAX_HELD_BACK):
                yield _outcome(started.popleft(), max_seconds)
        while started:
            yield _outcome(started.popleft(), max_seconds)
    finally:
        with uninterrupted():
            pool.stop()
            pool.join()


def _start(pool: ProcessPool) -> None:
    """Workers inherit the blocked signal, so one that is still importing prints no traceback at a Ctrl-C."""
    if os.name == "posix":
        resource_tracker.ensure_running()  # which would unblock it
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        _ = pool.active
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})


def _start_worker() -> None:
    die_with_parent()
    # Pebble's handler would have to wait for MuPDF to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Whatever a library prints as it crashes would reach the user as noise; the cause is reported instead.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)


def _outcome(future: Future[Result], max_seconds: float) -> Result | PaperError:
    try:
        return future.result()
    except PaperError as error:
        return error
    except TimeoutError:
        return PaperError(f"reading it took more than {max_seconds:g} seconds (the setting max_seconds)")
    except ProcessExpired as error:
        return PaperError(f"it crashed the process that read it (exit status {error.exitcode})")
    except Exception as error:
        return PaperError(f"it could not be read ({type(error).__name__}: {error})")
