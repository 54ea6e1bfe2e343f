"""Runs jobs in worker processes, so that a crash or a hang costs one paper."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from typing import Any, Protocol, TypeVar

from pebble import ProcessExpired, ProcessPool

from ...extractors.job import Job, Mined, mine
from ...schemas.errors import PaperError
from ...schemas.settings import Settings
from ..processes import die_with_parent, uninterrupted

Key = TypeVar("Key")
Outcome = Mined | PaperError

# Replacing a worker frees the memory in MuPDF's caches.
_JOBS_PER_WORKER = 200
# Results that may wait in memory behind a slow job.
_MAX_HELD_BACK = 200
_SECONDS_BETWEEN_CHECKS = 2


class WorkerError(PaperError):
    """The cause may be the machine, which was busy or out of memory or disk, so the file gets a second try."""


class Workers(Protocol):
    def capacity(self) -> int:
        """How many jobs can run at once. Raises when none can any more."""
        ...

    def submit(self, job: Job) -> Future[Any]: ...

    def outcome(self, future: Future[Any]) -> Outcome: ...


class LocalWorkers:
    def __init__(self, n_workers: int, max_seconds: float) -> None:
        self._n_workers, self.max_seconds = n_workers, max_seconds
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPool:
        context = multiprocessing.get_context("spawn")
        return ProcessPool(self._n_workers, _JOBS_PER_WORKER, _start_worker, context=context)  # pyright: ignore

    def start(self) -> None:
        """Starts the workers with SIGINT blocked, so that one that is still importing prints no traceback at Ctrl-C."""
        if os.name == "posix":
            resource_tracker.ensure_running()  # first, since starting it unblocks SIGINT
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            _ = self._pool.active
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})

    def stop(self) -> None:
        with uninterrupted():
            self._pool.stop()
            self._pool.join()

    def capacity(self) -> int:
        return self._n_workers

    def submit(self, job: Job) -> Future[Any]:
        # Pebble gives up the whole pool when a worker is killed between two jobs.
        if not self._pool.active:
            self.stop()
            self._pool = self._new_pool()
            self.start()
        return self._pool.schedule(mine, args=[job], timeout=self.max_seconds)

    def outcome(self, future: Future[Any]) -> Outcome:
        try:
            return future.result()
        except PaperError as error:
            return error
        except TimeoutError:
            return WorkerError(f"reading it took more than {self.max_seconds:g} seconds (the setting max_seconds)")
        except ProcessExpired as error:
            return WorkerError(f"it crashed the process that read it (exit status {error.exitcode})")
        except BrokenProcessPool:
            return WorkerError("the process that was to read it was killed")
        except Exception as error:
            return WorkerError(f"it could not be read ({type(error).__name__}: {error})")


@contextmanager
def local_workers(settings: Settings, n_jobs: int) -> Iterator[Workers]:
    workers, main = LocalWorkers(min(settings.workers, n_jobs), settings.max_seconds), sys.modules["__main__"]
    # With this spec a worker does not import the caller's script, which would run its top-level code again.
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
    try:
        workers.start()
        yield workers
    finally:
        workers.stop()
        main.__spec__ = spec


def in_order(
    workers: Workers, jobs: Iterator[tuple[Key, Job]], on_done: Callable[[Key, Outcome], None]
) -> Iterator[tuple[Key, Outcome]]:
    """Yields outcomes in the order of the jobs, so that ids and the choice among versions do not depend on timing.

    `on_done` gets each outcome as soon as it is there.
    """
    order: dict[Future[Any], Key] = {}
    ended: dict[Future[Any], Outcome] = {}
    while True:
        # A job holds its file's bytes, so only a few may wait.
        room = 2 * workers.capacity()
        while len(order) - len(ended) < room and len(ended) < _MAX_HELD_BACK and (job := next(jobs, None)):
            order[workers.submit(job[1])] = job[0]
        if not order:
            return
        done = wait(order.keys() - ended, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done
        for future in filter(done.__contains__, order):
            ended[future] = workers.outcome(future)
            on_done(order[future], ended[future])
        while (first := next(iter(order), None)) in ended:
            yield order.pop(first), ended.pop(first)


def _start_worker() -> None:
    die_with_parent()
    gc.set_threshold(300_000)  # a paper makes many objects, and hardly any cycles
    # Pebble's handler would have to wait for MuPDF to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Whatever a library prints as it crashes would reach the user as noise; the cause is reported instead.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
