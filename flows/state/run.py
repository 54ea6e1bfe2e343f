"""One run of a pipeline: it holds the lock, loads the state that stages work on, and publishes their changes."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ...schemas.errors import AttackbaseError, is_interrupt
from ...schemas.home import Home
from ...schemas.relations import RUNS
from ...schemas.settings import Settings
from ...schemas.vocabulary import Origin, RunStatus
from ...scoring.rates.upkeep import refit_if_stale
from ...warehouse import connect
from ...warehouse.engine import Row, select
from ...warehouse.locks import hold
from ...warehouse.publish import create, edit
from ...warehouse.rows import put
from ..processes import uninterrupted
from .budget import night_budget
from .cache import clear_leftovers
from .files import Files
from .journal import Journal
from .papers import Papers
from .sightings import Sightings

log = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 20
# A run works at least this many times as long as it publishes, so a large warehouse is published less often.
_WORK_PER_PUBLISH = 20
_COUNTS = [name for name in RUNS.column_names if name.startswith("n_")] + ["n_waiting", "n_no_pdf"]


class Run:
    def __init__(self, home: Home, settings: Settings, command: str) -> None:
        self.home, self.settings, self.command = home, settings, command
        with connect(home) as db:
            self.journal = Journal(db, self._checkpoint)
            self.papers = Papers()
            self.papers.load(db)
            self.files = Files(db, home, self.papers, self.journal)
            self.sightings = Sightings(db, self.papers, self.files.citation_counts, self.journal, settings.arxiv_url)
            self._has_killed_run = bool(select(db, "FROM runs WHERE status = 'running'"))
        self._started_at, self.began = _now(), time.monotonic()
        self._is_recorded = False
        self._next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS

    def _checkpoint(self, *, now: bool = False, refit: bool = False) -> None:
        """Publishes if enough time has passed. Only to be called between papers."""
        if now or time.monotonic() >= self._next_checkpoint:
            self.publish(RunStatus.RUNNING, refit=refit)

    def publish(self, status: RunStatus, message: str | None = None, *, refit: bool = False) -> None:
        has_changes = self.journal.has_changes or self.papers.has_changes or self._has_killed_run
        ends_recorded_run = self._is_recorded and status is not RunStatus.RUNNING
        if self.settings.dry_run or not (has_changes or ends_recorded_run or message or refit):
            return
        began, finished_at = time.monotonic(), None if status is RunStatus.RUNNING else _now()
        state = {"status": status, "message": message, "started_at": self._started_at, "finished_at": finished_at}
        with uninterrupted():
            self.files.citation_counts.save()
            with edit(self.home, self.command) as db:
                self.journal.write(db)
                self.papers.write(db)
                # This run holds the lock, so any other that is still marked as running was killed.
                db.execute("UPDATE runs SET status = 'interrupted' WHERE status = 'running'")
                put(db, RUNS, [self.summary | state])
                if refit or status in (RunStatus.DONE, RunStatus.PARTIAL):
                    refit_if_stale(db, self.home)
            self.journal.mark_written()
            self.papers.mark_written()
            self._is_recorded, self._has_killed_run = True, False
        ended = time.monotonic()
        self._next_checkpoint = ended + max(_CHECKPOINT_SECONDS, _WORK_PER_PUBLISH * (ended - began))

    @property
    def summary(self) -> Row:
        journal, settings = self.journal, self.settings
        budget = night_budget(settings) if self.command == "refresh" else None
        return {
            "run_id": journal.run_id,
            "command": self.command,
            "extractor": settings.chosen_extractor.value,
            **{name: journal.counts[name] for name in _COUNTS},
            "cost_usd": journal.cost_usd,
            "n_submitted": journal.n_submitted,
            "message": journal.stop_reason,
            "is_dry": settings.dry_run,
            "estimate": journal.estimate,
            "would_fetch": journal.next_papers and [paper["title"] for paper in journal.next_papers],
            "next_papers": journal.next_papers,
            "max_papers": settings.max_papers if settings.download else None,
            "budget": budget and budget._asdict(),
        }

    @property
    def is_partial(self) -> bool:
        return bool(self.journal.counts["n_failed"] or self.journal.stop_reason)


@contextmanager
def open_run(home: Home, settings: Settings, command: str) -> Iterator[Run]:
    """A run that changes nothing leaves the warehouse as it is, byte for byte."""
    with ExitStack() as stack:
        if settings.dry_run and not home.warehouse.exists():
            home = Home(Path(stack.enter_context(TemporaryDirectory())))
        stack.enter_context(hold(home, "run", command, wait_seconds=1))
        if not home.warehouse.exists():
            with uninterrupted():
                create(home, command, with_starter=settings.starter)
        run = Run(home, settings, command)
        if not settings.starter and any(row["origin"] == Origin.STARTER for row in run.files.extractions.values()):
            log.warning("This warehouse already has the starter data, and keeps it: --no-starter is for a new home")
        if not settings.dry_run:
            clear_leftovers(home, keep_versions={row["parser_version"] for row in run.files.llm_queue.values()})
        try:
            yield run
        except (AttackbaseError, OSError) as error:
            # When the disk is full this fails too, and the first error is the one to report.
            with suppress(AttackbaseError, OSError):
                run.publish(RunStatus.FAILED, str(error))
            raise
        except BaseException as error:
            # After an unexpected error a paper's rows may be incomplete, so only an interrupt publishes.
            if is_interrupt(error):
                run.publish(RunStatus.INTERRUPTED)
                log.warning("Interrupted. What was finished is kept, and the next run goes on from there.")
            raise
        run.publish(RunStatus.PARTIAL if run.is_partial else RunStatus.DONE, run.journal.stop_reason)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
