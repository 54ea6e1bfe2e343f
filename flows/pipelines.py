"""The map: which stages each command runs, in which order, and what each is given.

Prefect is not imported here. A flow passes a `step` that runs each stage as a task.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, Protocol, TypeVar

from ..schemas.vocabulary import Extractor
from ..sources.lists import is_list
from .stages.backlog import count_waiting
from .stages.choose_files import (
    choose_downloads,
    choose_given_files,
    choose_left_behind,
    choose_outdated,
    forget_broken_files,
    forget_lost_downloads,
)
from .stages.digest import begin_digest, write_digest
from .stages.download import discard_damaged_downloads, download_papers
from .stages.dry_run import estimate_reading, preview_downloads
from .stages.follow import count_citations, follow_citations
from .stages.landmarks import add_landmarks
from .stages.llm.queue import Queue
from .stages.llm.read import read_with_llm
from .stages.look_up import check_retractions, look_up_dois, look_up_missing_links
from .stages.mine import mine_files
from .stages.read_lists import read_lists
from .stages.report import write_report
from .stages.screen import mark_listed_venues, screen_papers
from .stages.search import search_sources
from .state.budget import first_round_size, next_round_size, night_budget
from .state.run import Run

P = ParamSpec("P")
T = TypeVar("T")


class Step(Protocol):
    def __call__(self, stage: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...


def _call(stage: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return stage(*args, **kwargs)


def refresh(run: Run, step: Step = _call, *, retry_failed: bool = False) -> None:
    settings, files, journal = run.settings, run.files, run.journal
    if not settings.dry_run:
        begin_digest(run.home, journal)
    step(search_sources, run.home, settings, run.sightings, journal)
    add_landmarks(settings, run.sightings, files, journal)
    _rebuild(run, step)
    _screen_download_and_mine(run, step, None, retry_failed)
    if not settings.dry_run:
        n_linked = step(follow_citations, settings, run.sightings, files, journal)
        # Again, since the mined files have added venues and shown some papers to be duplicates.
        step(screen_papers, settings, run.sightings, files, journal)
        if n_linked:
            count_waiting(settings, files, journal)
        step(check_retractions, settings, files, journal)
        step(write_digest, settings, files, journal)
        step(write_report, run.home, journal)


def ingest(
    run: Run, paths: list[Path], step: Step = _call, *, remine: bool = False, retry_failed: bool = False
) -> None:
    settings, files, journal = run.settings, run.files, run.journal
    lists, papers = [path for path in paths if is_list(path)], [path for path in paths if not is_list(path)]
    listed = step(read_lists, lists, run.sightings, journal) if lists else set()
    # Files come before downloads, so that a listed paper whose file is given is not fetched.
    if papers:
        given = step(choose_given_files, papers, settings, files, journal, remine=remine, retry_failed=retry_failed)
        step(mine_files, given.due, settings, files, journal)
        step(forget_broken_files, files, journal)
        step(mark_listed_venues, settings, run.sightings, files)
        _read_with_llm(run, step, given.hashes, retry_failed)
    if listed:
        if settings.download:
            step(look_up_dois, listed, settings, run.sightings, journal)
        _screen_download_and_mine(run, step, listed, retry_failed)


def remine(run: Run, step: Step = _call, *, retry_failed: bool = False) -> None:
    settings, files, journal = run.settings, run.files, run.journal
    _rebuild(run, step)
    due = step(choose_outdated, settings, files, journal, retry_failed=retry_failed)
    step(mine_files, due, settings, files, journal)
    step(discard_damaged_downloads, settings, files, journal)
    step(mark_listed_venues, settings, run.sightings, files)
    _read_with_llm(run, step, None, retry_failed)


def _rebuild(run: Run, step: Step) -> None:
    if not run.settings.dry_run and (left := choose_left_behind(run.files)):
        step(mine_files, left, run.settings, run.files, run.journal)


def _screen_download_and_mine(run: Run, step: Step, paper_ids: set[str] | None, retry_failed: bool) -> None:
    """For these papers, or for all."""
    settings, files, journal = run.settings, run.files, run.journal
    step(screen_papers, settings, run.sightings, files, journal)
    if settings.dry_run:
        step(preview_downloads, paper_ids, settings, files, journal, retry_failed=retry_failed)
        return
    if settings.download:
        forget_lost_downloads(settings, files, journal, retry_failed=retry_failed)
    if paper_ids is None and settings.download:
        step(look_up_missing_links, settings, run.sightings, files, journal)
        step(count_citations, settings, files, journal)
    has_rounds = paper_ids is None and night_budget(settings)
    n_unsent = Queue(settings, files, journal).count_unsent() if has_rounds else 0
    n_papers = first_round_size(settings, n_unsent) if has_rounds else settings.max_papers
    began, first_round = time.monotonic(), settings.model_copy(update={"max_papers": n_papers})
    step(download_papers, paper_ids, first_round, files, journal, retry_failed=retry_failed)
    downloads = step(choose_downloads, paper_ids, settings, files, journal, retry_failed=retry_failed)
    step(mine_files, downloads.due, settings, files, journal)
    step(discard_damaged_downloads, settings, files, journal)
    if not settings.batch:
        _read_with_llm(run, step, downloads.hashes, retry_failed)
    if has_rounds:
        n_taken = n_papers + n_unsent
        _use_the_budget_left(run, step, n_taken, (time.monotonic() - began) / n_taken, retry_failed)
    if settings.batch:  # one for all rounds
        _read_with_llm(run, step, downloads.hashes, retry_failed)


def _use_the_budget_left(run: Run, step: Step, n_taken: int, pace: float, retry_failed: bool) -> None:
    """Takes further rounds, each as large as the time and the money allow. `pace` is in seconds a paper."""
    settings, files, journal = run.settings, run.files, run.journal
    n_tried = 0
    while journal.counts["n_waiting"] and not journal.stop_reason and n_tried < len(journal.tried_downloads):
        began, n_tried = time.monotonic(), len(journal.tried_downloads)
        if not (n_papers := next_round_size(settings, began - run.began, journal.budget_spent, pace, n_taken)):
            return
        one_round = settings.model_copy(update={"max_papers": n_papers})
        step(download_papers, None, one_round, files, journal, retry_failed=retry_failed)
        # Only the new files: what failed in an earlier round waits for the next run.
        due = step(choose_downloads, None, settings, files, journal, retry_failed=False).due
        step(mine_files, due, settings, files, journal)
        step(discard_damaged_downloads, settings, files, journal)
        if not settings.batch:
            n_pending = journal.counts.pop("n_pending", 0)
            _read_with_llm(run, step, {file.sha256 for file in due}, False)
            journal.counts["n_pending"] += n_pending
        pace, n_taken = (time.monotonic() - began) / n_papers, n_taken + n_papers


def _read_with_llm(run: Run, step: Step, hashes: set[str] | None, retry_failed: bool) -> None:
    """The rules read a file as it is parsed. For the LLM, parsed files wait in a queue."""
    if run.settings.chosen_extractor is Extractor.LLM:
        stage = estimate_reading if run.settings.dry_run else read_with_llm
        step(stage, hashes, run.settings, run.files, run.journal, retry_failed=retry_failed)
