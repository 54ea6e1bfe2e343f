"""The stage that takes queued files through the LLM, live or in a batch. `openai` is imported only if it is needed."""

import logging
from collections.abc import Collection
from functools import partial

from ....llm.blocking import run_blocking
from ....llm.budget import Budget
from ....schemas.settings import Settings
from ...state.batches import open_submissions
from ...state.files import Files
from ...state.journal import Journal
from .queue import BATCH_STAGE, Queue, QueuedFile

log = logging.getLogger(__name__)


def read_with_llm(
    hashes: Collection[str] | None, settings: Settings, files: Files, journal: Journal, *, retry_failed: bool
) -> None:
    """Collects the batches that have ended, sends the queued files' requests, and loads what is answered."""
    queue = Queue(settings, files, journal, is_asked_for=retry_failed or hashes is not None)
    budget = Budget(settings, journal.budget_spent)
    try:
        _read(queue, hashes, budget, retry_failed)
    finally:
        journal.budget_spent = budget.spent  # one run can come here twice
    journal.n_submitted = sum(len(submission.request_keys) for submission in open_submissions(files.home))


def _read(queue: Queue, hashes: Collection[str] | None, budget: Budget, retry_failed: bool) -> None:
    settings, journal, batches = queue.settings, queue.journal, None
    had_batches = bool(open_submissions(queue.files.home))
    for subject in [subject for subject, row in journal.failures.items() if row["stage"] == BATCH_STAGE]:
        journal.clear_failures(subject)  # one that lasts is recorded again
    if settings.llm_api_key and (settings.batch or had_batches):
        from .submit import Batches

        batches = Batches(queue)
        run_blocking(batches.collect(give_up_lost=retry_failed))
    if had_batches and hashes is not None:
        for file in queue.open(set(queue.hashes()) - set(hashes)):
            file.advance()  # loads what the batches answered for earlier commands
    queued = queue.open(hashes, retry_failed=retry_failed)
    # An exported batch may never have been sent, so the user can overrule it. A submitted one is certainly billed.
    awaited = queue.submitted_keys | (set() if retry_failed else queue.exported_keys)
    if settings.batch:
        held = awaited | queue.resting_keys
        pending = [(file.asks_for_any(held), file.advance()) for file in queued]
        journal.counts["n_pending"] = sum(bool(requests) for _, requests in pending)
        unsent = {request.key: request for is_sent, requests in pending if not is_sent for request in requests}
        if batches:
            run_blocking(batches.submit(unsent.values(), budget))
    elif n_files := len(queue.hashes(hashes, retry_failed=retry_failed)):
        from .live import Calls

        journal.checkpoint(now=True)
        calls = Calls(queued, n_files, partial(_must_wait, awaited, queue.resting_keys), settings, journal)
        run_blocking(calls.run(budget))
        queue.report_too_dear(calls.too_dear, budget)


def _must_wait(awaited: set[str], resting: set[str], file: QueuedFile) -> bool:
    if file.asks_for_any(awaited):
        log.info("%s waits for its batch; if you exported that, --retry-failed asks now", file.name)
    elif file.asks_for_any(resting):
        log.info("%s has failed in several runs and waits; --retry-failed asks now", file.name)
    else:
        return False
    return True
