"""Submits the pending LLM requests as a batch, and collects the batches of earlier runs."""

import logging
import time
from collections.abc import Iterable

from ....llm.batch_client import Batch, BatchClient, BatchError
from ....llm.batch_files import Result, batch_file, first_batch, read_results
from ....llm.budget import Budget, OverBudgetError, TooDearError
from ....llm.calls import Request
from ....llm.errors import account_problem
from ....schemas.errors import AttackbaseError
from ....schemas.text import counted
from ...state.batches import Submission, open_submissions
from .batch import cache_answers
from .queue import BATCH_STAGE, Queue

log = logging.getLogger(__name__)

_NO_BATCH_API = (404, 405, 501)


class Batches:
    def __init__(self, queue: Queue) -> None:
        self._queue, self._settings, self._journal, self._home = queue, queue.settings, queue.journal, queue.files.home
        self._max_tokens = queue.settings.llm_batch_tokens

    async def collect(self, *, give_up_lost: bool) -> None:
        """Caches the answers of each batch that has ended. Requests without one are pending again."""
        async with BatchClient(self._settings) as client:
            for submission in open_submissions(self._home):
                try:
                    await self._collect(client, submission)
                except BatchError as error:
                    # Another project's key also gets a 404, so the batch is not given up unasked.
                    if error.status == 404 and give_up_lost:
                        submission.remove(self._home)
                        continue
                    advice = "; --retry-failed gives it up, and may pay twice" * (error.status == 404)
                    self._fail(submission.name, f"{error}{advice}")

    async def submit(self, requests: Iterable[Request], budget: Budget) -> None:
        """As many as the provider's queue and the budget allow."""
        room = self._max_tokens - sum(submission.n_tokens for submission in open_submissions(self._home))
        fitting = first_batch(requests, room)
        if not fitting or (room < self._max_tokens and fitting[0].estimated_tokens > room):
            return
        if not (taken := self._within_budget(fitting, budget)):
            return
        try:
            async with BatchClient(self._settings) as client:
                await self._submit(client, taken)
        except BatchError as error:
            if error.status in _NO_BATCH_API:
                log.warning("The LLM server has no Batch API, so nothing was sent")
            else:
                self._fail("LLM batch submission", str(error))

    def _within_budget(self, requests: list[Request], budget: Budget) -> list[Request]:
        taken, too_dear = [], []
        for request in requests:
            try:
                budget.charge_for_batch(request)
                taken.append(request)
            except TooDearError as error:
                too_dear.append(error)
            except OverBudgetError as error:
                self._journal.stop_reason = str(error)
                break
        self._queue.report_too_dear(too_dear, budget)
        return taken

    async def _submit(self, client: BatchClient, requests: list[Request]) -> None:
        submission = Submission(
            file_id=await client.upload(batch_file(requests)),
            uploaded_at=time.time(),
            request_keys=[request.key for request in requests],
            n_tokens=sum(request.estimated_tokens for request in requests),
        )
        submission.save(self._home)  # first, so that the next run finds the batch if this one is killed
        try:
            submission.batch_id = (await client.submit(submission.file_id)).id
        except BatchError as error:
            if error.status in _NO_BATCH_API:
                submission.remove(self._home)
                await client.discard(submission.file_id)
            raise
        submission.save(self._home)
        log.info("Submitted %s with %s", submission.name, counted(len(requests), "request"))

    async def _collect(self, client: BatchClient, submission: Submission) -> None:
        batch = await client.poll(submission.batch_id) if submission.batch_id else await self._find(client, submission)
        if not batch:
            return
        if not batch.has_ended:
            log.info("%s is %s", submission.name, batch.status.replace("_", " "))
            return
        results: dict[str, Result] = {}
        for file_id in batch.result_files:
            found, _ = read_results((await client.download(file_id)).splitlines(), file_id)
            cache_answers(found, self._queue.files)
            results |= found
        if len(results) < batch.n_completed:
            raise BatchError(f"its files hold {len(results)} of {batch.n_completed} results; the next run asks again")
        submission.remove(self._home)
        await client.discard(submission.file_id)
        self._report(submission, batch, results)

    async def _find(self, client: BatchClient, submission: Submission) -> Batch | None:
        """A run ended between submitting the batch and hearing whether that worked."""
        batch = await client.find(submission.file_id, submission.uploaded_at)
        if not batch:
            # Without its file, a submission that is still on its way cannot start after the second look.
            await client.discard(submission.file_id)
            batch = await client.find(submission.file_id, submission.uploaded_at)
        if batch:
            submission.batch_id = batch.id
            submission.save(self._home)
        else:
            submission.remove(self._home)
        return batch

    def _report(self, submission: Submission, batch: Batch, results: dict[str, Result]) -> None:
        n_answered = sum(result.answer is not None for result in results.values())
        log.info("Collected %s from %s", counted(n_answered, "answer"), submission.name)
        fatal = [result.problem for result in results.values() if result.stops_run]
        fatal += filter(None, (account_problem(None, error) for error in batch.errors))
        if fatal:
            raise AttackbaseError(f"{submission.name}: {fatal[0]}")
        if any(error["code"] == "token_limit_exceeded" for error in batch.errors):
            self._max_tokens = min(self._max_tokens, submission.n_tokens // 2)
            cause = f"its {submission.n_tokens:,} tokens did not fit the account's queue, so half as many are sent"
            self._fail(submission.name, f"{cause}: lower the setting llm_batch_tokens ({batch.errors[0]['message']})")
        elif n_missing := len(submission.request_keys) - n_answered - self._fail_rejected(batch, results):
            causes = [error["message"] for error in batch.errors] + [
                r.problem for r in results.values() if not r.answer
            ]
            cause = causes[0] if causes else batch.status
            self._fail(submission.name, f"{counted(n_missing, 'request')} got no answer ({cause}): pending again")

    def _fail_rejected(self, batch: Batch, results: dict[str, Result]) -> int:
        """In a completed batch, a request's failure is its paper's. Returns how many of these had been resting."""
        rejected = {key for key, result in results.items() if not result.answer and batch.status == "completed"}
        n_resting = 0
        for file in self._queue.open() if rejected else ():
            for request in (request for request in file.pending() if request.key in rejected):
                n_resting += self._queue.has_rested(request)
                file.fail_request(request, f"its batch failed on it ({results[request.key].problem})", is_counted=False)
        return n_resting

    def _fail(self, subject: str, cause: str) -> None:
        self._journal.fail(subject, subject, cause, stage=BATCH_STAGE)
