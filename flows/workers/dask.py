"""Spreads jobs over a Dask cluster. Files go out and rows come back as values, so no disk is shared.

Jobs are plain Dask calls. As Prefect tasks they would need each worker to reach the Prefect server, and the private
one listens on loopback only.
"""

import logging
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ...extractors.job import Job, Mined
from ...schemas.errors import AttackbaseError, PaperError, UsageError
from ...schemas.settings import Settings
from ..state.journal import TransientError
from .dask_worker import mine_in_subprocess, mining_version, mismatch, stop_idle_processes
from .local import WorkerError

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
# Time for a cluster to start a worker, or to replace its last one.
_NO_WORKER_SECONDS = 120


class DaskWorkers:
    def __init__(self, client: "Client", settings: Settings) -> None:
        self._client, self._settings = client, settings
        self._executor = client.get_executor(pure=False)
        self._version = mining_version(settings.ocr)
        self._last_seen = time.monotonic()

    def check_versions(self) -> None:
        use_ocr = self._settings.ocr

        # Local, so that it is sent by value and runs where attackbase is missing too.
        def installed() -> str | None:
            try:
                from attackbase.flows.workers.dask_worker import mining_version  # pyright: ignore[reportMissingImports]
            except ImportError:
                return None
            return mining_version(use_ocr)

        # The scheduler only unpacks the jobs.
        if not self._client.run_on_scheduler(installed):
            raise AttackbaseError(f"the Dask scheduler lacks attackbase {self._version}: install it there")
        versions: Any = self._client.run(installed, on_error="ignore")
        for address, theirs in versions.items():
            if not theirs:
                raise AttackbaseError(f"the Dask worker {address} lacks attackbase {self._version}: install it there")
            if theirs != self._version:
                raise mismatch(f"the Dask worker {address}", theirs, self._version)

    def capacity(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            n_threads = sum(self._client.nthreads().values())  # pyright: ignore[reportAttributeAccessIssue]
        except OSError as error:
            raise self._lost() from error
        if n_threads:
            self._last_seen = time.monotonic()
        elif time.monotonic() > self._last_seen + _NO_WORKER_SECONDS:
            raise AttackbaseError(f"the Dask scheduler has had no worker for {_NO_WORKER_SECONDS} seconds")
        return max(n_threads, 1)

    def submit(self, job: Job) -> Future[Mined | PaperError]:
        return self._executor.submit(mine_in_subprocess, job, self._settings.max_seconds, self._version)

    def outcome(self, future: Future[Mined | PaperError]) -> Mined | PaperError:
        """A fault of the cluster stops the stage, and is not recorded as the paper's failure."""
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return WorkerError("each Dask worker that took it died")
        except (CancelledError, OSError) as error:
            raise self._lost() from error
        except ImportError as error:
            raise AttackbaseError(f"a Dask worker lacks attackbase {self._version}: {error}") from error

    def _lost(self) -> AttackbaseError:
        return TransientError(f"the Dask scheduler at {self._settings.dask} was lost; what was finished is kept")


def check_cluster(settings: Settings) -> None:
    with _client(settings) as client:
        DaskWorkers(client, settings).check_versions()


@contextmanager
def dask_workers(settings: Settings) -> Iterator[DaskWorkers]:
    with _client(settings) as client:
        if not client.nthreads():
            log.warning("The Dask scheduler has no worker yet")
        yield DaskWorkers(client, settings)
        with suppress(OSError):
            client.run(stop_idle_processes, on_error="ignore")


@contextmanager
def _client(settings: Settings) -> Iterator["Client"]:
    if not find_spec("distributed"):
        raise UsageError("--dask needs Dask: install attackbase with the extra 'dask'")
    from distributed import Client

    # Dask warns of large files and of each library's version, and logs a lost connection with a traceback.
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado"):
            logging.getLogger(name).handlers = [logging.NullHandler()]
            logging.getLogger(name).propagate = False
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        try:
            client = Client(settings.dask, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise TransientError(f"no Dask scheduler answers at {settings.dask} ({error})") from error
        with client:
            yield client
