"""Takes queued files through live calls: a few at a time, and within the run's budget."""

import asyncio
import logging
from collections.abc import Callable, Iterator

from ....llm.budget import Budget, OverBudgetError, TooDearError
from ....llm.client import Client
from ....schemas.errors import AttackbaseError, PaperError
from ....schemas.settings import Settings
from ...state.journal import Journal
from .queue import QueuedFile

log = logging.getLogger(__name__)

_MAX_FAILED_IN_A_ROW = 8


class Calls:
    def __init__(
        self,
        files: Iterator[QueuedFile],
        n_files: int,
        must_wait: Callable[[QueuedFile], bool],
        settings: Settings,
        journal: Journal,
    ) -> None:
        self._files, self._n_files, self._settings, self._journal = files, n_files, settings, journal
        self._must_wait = must_wait
        self._n_done = self._n_failed_in_a_row = 0
        self._fatal: AttackbaseError | None = None
        self.too_dear: list[TooDearError] = []

    async def run(self, budget: Budget) -> None:
        try:
            async with Client(self._settings, budget) as client:
                await asyncio.gather(*(self._work(client) for _ in range(self._settings.llm_concurrency)))
        finally:
            self._journal.counts["n_pending"] = self._n_files - self._n_done
        if self._fatal:
            raise self._fatal

    async def _work(self, client: Client) -> None:
        # After a fatal error the calls under way still finish, since they are paid for.
        while not self._is_stopping and (file := next(self._files, None)):
            try:
                if not await self._finish(client, file):
                    continue
            except PaperError as error:
                # Papers that have failed before come last and together, and say nothing about the server.
                self._n_failed_in_a_row += not file.has_failed_before()
                file.fail_request(file.pending()[0], str(error))
                if self._n_failed_in_a_row >= _MAX_FAILED_IN_A_ROW:
                    self._fatal = AttackbaseError(
                        f"{_MAX_FAILED_IN_A_ROW} papers in a row failed, the last since {error}"
                    )
            except TooDearError as error:
                self.too_dear.append(error)
                continue
            except OverBudgetError as error:
                self._journal.stop_reason = str(error)
                return
            except AttackbaseError as error:
                self._fatal = self._fatal or error
                return
            self._n_done += 1
            log.info("%s", file.name, extra={"progress": ("Reading", self._n_done, self._n_files)})

    async def _finish(self, client: Client, file: QueuedFile) -> bool:
        while pending := file.advance():
            # Before each call: a batch may hold the file's second request though its first answer was lost.
            if self._fatal or self._must_wait(file):
                return False
            file.store(pending[0], await client.ask(pending[0]))
            self._n_failed_in_a_row = 0
        return True

    @property
    def _is_stopping(self) -> bool:
        return bool(self._fatal or self._journal.stop_reason)
