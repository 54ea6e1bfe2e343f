"""The parsed files that wait for the LLM. Each is loaded once the cache has all its answers."""

import logging
import time
from collections.abc import Collection, Iterator
from dataclasses import asdict
from functools import cached_property

from ....extractors.expand import expand
from ....extractors.llm.dialogue import Dialogue, Progress
from ....extractors.llm.first_release import begun_dialogue
from ....extractors.packing import unpack
from ....extractors.versions import extractor_version, parser_version
from ....llm.budget import Budget, TooDearError
from ....llm.cache import read_answer, write_answer
from ....llm.calls import Answer, Request
from ....llm.prices import price_of
from ....schemas.relations import LLM_CALLS, VERDICTS
from ....schemas.settings import Settings
from ....schemas.vocabulary import Extractor, PaperStatus
from ...processes import uninterrupted
from ...state.batches import open_submissions
from ...state.downloads import Backoff
from ...state.files import Files
from ...state.journal import Journal
from ..load import load_file

log = logging.getLogger(__name__)

BATCH_STAGE = "llm batch"  # in `failures`
_BATCH_SECONDS = 3 * 24 * 3600  # a day for the batch, and time to fetch its results


class Queue:
    def __init__(self, settings: Settings, files: Files, journal: Journal, *, is_asked_for: bool = False) -> None:
        """With `is_asked_for`, the user has named the files or wants failures tried, so no request rests."""
        self.settings, self.files, self.journal, self._is_asked_for = settings, files, journal, is_asked_for
        limits = f"{settings.llm_max_characters} characters, {settings.llm_max_reply_tokens} tokens"
        # Stored with an unusable reply. The file is tried again when they change.
        self.conditions = (
            f"{extractor_version(Extractor.LLM)}, {settings.llm_model}, {limits}, validation {settings.llm_validation}"
        )

    def hashes(self, only: Collection[str] | None = None, *, retry_failed: bool = False) -> list[str]:
        """A file whose reply was unusable is left out, unless it is named or to be retried."""
        if only is not None:
            wanted = [sha256 for sha256 in self.files.llm_queue if sha256 in only]
        else:
            wanted = [sha256 for sha256 in self.files.llm_queue if retry_failed or not self._is_unusable(sha256)]
        # Those that failed before come last, so that they cannot starve the others.
        return sorted(wanted, key=lambda sha256: self.subject(sha256) in self.journal.failures)

    def open(self, only: Collection[str] | None = None, *, retry_failed: bool = False) -> Iterator["QueuedFile"]:
        for sha256 in self.hashes(only, retry_failed=retry_failed):
            file = QueuedFile(self, sha256)
            if retry_failed and self._is_unusable(sha256) and not self.settings.dry_run:
                file.forget_unusable_answers()
            yield file

    def count_unsent(self) -> int:
        """About how many files wait only for money or for room in a batch."""
        if self.settings.chosen_extractor is not Extractor.LLM:
            return 0
        n_sound = sum(self.subject(sha256) not in self.journal.failures for sha256 in self.files.llm_queue)
        return max(n_sound - len(self.submitted_keys), 0)

    def subject(self, sha256: str) -> str:
        """The key of the file's row in `failures`."""
        return f"{self.files.documents[sha256]['file_name']} ({sha256[:8]})"

    @cached_property
    def exported_keys(self) -> set[str]:
        """The requests that were exported so recently that their batch may still come back."""
        pattern = self.files.home.export_mark("*")
        marks = pattern.parent.glob(pattern.name)
        return {mark.stem for mark in marks if time.time() - mark.stat().st_mtime < _BATCH_SECONDS}

    @cached_property
    def submitted_keys(self) -> set[str]:
        """The requests in batches that are yet to be collected. To be read after this run's collection."""
        return {key for submission in open_submissions(self.files.home) for key in submission.request_keys}

    @cached_property
    def resting_keys(self) -> set[str]:
        """The requests that have failed in so many runs that they wait for days. Each try may be billed."""
        pattern = self.files.home.failure_mark("*")
        keys = [] if self._is_asked_for else [mark.stem for mark in pattern.parent.glob(pattern.name)]
        return {key for key in keys if Backoff.of_request(key, self.files.home).is_waiting}

    def has_rested(self, request: Request) -> bool:
        """Whether this try is one of the rare ones, whose failure does not make a run partial."""
        return not self._is_asked_for and bool(Backoff.of_request(request.key, self.files.home).n_days)

    def report_too_dear(self, errors: list[TooDearError], budget: Budget) -> None:
        """Such requests hold up no others, and stop the run only if it has bought nothing."""
        if errors and not budget.spent:
            self.journal.stop_reason = str(errors[0])
        elif errors:
            log.warning("Requests that may each cost more than max_cost were left out: %d", len(errors))

    def _is_unusable(self, sha256: str) -> bool:
        return self.journal.failures.get(self.subject(sha256), {}).get("conditions") == self.conditions


class QueuedFile:
    def __init__(self, queue: Queue, sha256: str) -> None:
        self._queue, self._files, self._journal, self._home = queue, queue.files, queue.journal, queue.files.home
        self.sha256, self.name = sha256, queue.files.documents[sha256]["file_name"]
        # The parse that it was queued with, even if the parser has changed: answers point into that one.
        self._parser = queue.files.llm_queue[sha256]["parser_version"]
        document = unpack(self._home.parsed_file(sha256, self._parser).read_bytes())
        arguments = document, queue.settings, lambda request: read_answer(self._home, request.key)
        is_older = not self._parser.startswith(parser_version())
        begun = is_older and begun_dialogue(*arguments, lambda key: self._home.export_mark(key).exists())
        self._dialogue, self._predates_conditions = begun or Dialogue(*arguments), bool(begun)

    def pending(self) -> list[Request]:
        return self._dialogue.advance().pending

    def advance(self) -> list[Request]:
        """Loads or fails the file if its cached answers decide that. Returns the requests that are still open."""
        progress = self._dialogue.advance()
        with self._journal.unit():
            for request, answer in progress.answered:
                # It came from a batch, or was paid for by a run that was killed.
                if request.key not in self._files.llm_call_keys:
                    self._record_call(request, answer, is_spent=not self._predates_warehouse(request))
            if progress.reading:
                self._load(progress)
            elif progress.failure:
                self.fail(progress.failure, conditions=self._queue.conditions)
        return progress.pending

    def store(self, request: Request, answer: Answer) -> None:
        """Caches the answer before anything else uses it, so that no crash makes us pay twice."""
        with uninterrupted():
            write_answer(self._home, request.key, answer)
            self._record_call(request, answer)

    def fail_request(self, request: Request, cause: str, *, is_counted: bool = True) -> None:
        """A failure that may pass, so a later run tries again."""
        backoff = Backoff.of_request(request.key, self._home)
        is_counted = is_counted and not self._queue.has_rested(request)
        backoff.extend()
        advice = f": it is tried again in {backoff.n_days} days, or with --retry-failed" * bool(backoff.n_days)
        self.fail(cause + advice, is_counted=is_counted)

    def has_failed_before(self) -> bool:
        return self._queue.subject(self.sha256) in self._journal.failures

    def fail(self, cause: str, conditions: str | None = None, *, is_counted: bool = True) -> None:
        """With `conditions` the file is not tried again until they change."""
        self._files.set_paper_status(self.sha256, PaperStatus.FAILED)
        about = {"paper_id": self._files.paper_of(self.sha256)["paper_id"], "sha256": self.sha256, "stage": "llm"}
        subject = self._queue.subject(self.sha256)
        if is_counted:
            self._journal.fail(subject, self.name, cause, **about, conditions=conditions)
        else:
            log.info("%s: %s", self.name, cause)
            self._journal.store_failure(subject, cause, **about, conditions=conditions)

    def asks_for_any(self, keys: set[str]) -> bool:
        return bool(keys) and any(request.key in keys for request in self.pending())

    def forget_unusable_answers(self) -> None:
        for request in self._dialogue.advance().unusable:
            self._home.reply_file(request.key).unlink(missing_ok=True)

    def _predates_warehouse(self, request: Request) -> bool:
        """Such a reply was bought for a warehouse that has been deleted, and costs this run nothing."""
        path = self._home.reply_file(request.key)
        return path.exists() and path.stat().st_mtime < self._files.first_run_at.timestamp()

    def _record_call(self, request: Request, answer: Answer, *, is_spent: bool = True) -> None:
        settings, journal = self._queue.settings, self._journal
        cost = price.of_answer(answer) if (price := price_of(settings)) else None
        if cost is not None and is_spent:
            journal.cost_usd = (journal.cost_usd or 0) + cost
        self._files.llm_call_keys.add(request.key)
        about = {"paper_id": self._files.documents[self.sha256]["paper_id"], "sha256": self.sha256}
        call = {"request_key": request.key, "stage": request.stage, "prompt_version": request.prompt_version}
        journal.add(LLM_CALLS, asdict(answer) | about | call | {"model": settings.llm_model, "cost_usd": cost})

    def _load(self, progress: Progress) -> None:
        assert progress.reading
        settings, files, journal = self._queue.settings, self._files, self._journal
        expansion = expand(progress.reading, self._dialogue.document)
        details: dict[str, object] = {"model": settings.llm_model, "is_validated": settings.llm_validation}
        if self._predates_conditions:
            details |= {"predates_conditions": True, "extractor_version": None}
        extraction = load_file(self.sha256, Extractor.LLM, self._parser, expansion, files, journal, **details)
        journal.add(VERDICTS, *(extraction | verdict for verdict in progress.verdicts))
        files.llm_queue.delete(self.sha256)
        journal.clear_failures(self._queue.subject(self.sha256), self.sha256)
