"""The stage that decides, before any download, which papers are wanted."""

import logging
from collections import Counter
from functools import cache
from itertools import chain

from ...schemas.settings import Settings
from ...schemas.vocabulary import PaperStatus
from ...sources import landmarks
from ...sources.queries import own_groups
from ...sources.screening import Screen
from ...sources.venues import resolve_venue
from ...warehouse.engine import Row
from ..state.files import Files
from ..state.journal import Journal
from ..state.sightings import Sightings
from .download import clear_download_failures

log = logging.getLogger(__name__)


def screen_papers(settings: Settings, sightings: Sightings, files: Files, journal: Journal) -> None:
    """Judges every paper afresh, so that a new abstract, setting or screen takes effect. A paper with a file stays."""
    screen, papers = Screen(own_groups(settings), files.home.learned_screen()), files.papers
    listed, with_file = _in_listed_venues(settings, sightings, files), files.paper_ids()
    reasons: Counter[str] = Counter()
    screened_out: set[str] = set()
    for paper_id, paper in papers.rows.items():
        status = paper["status"]
        if paper_id not in with_file and status != PaperStatus.MINED:
            is_landmark = landmarks.NAME in papers.sources_of(paper_id)
            if reason := _reason_to_drop(paper, paper_id in listed, settings, None if is_landmark else screen):
                reasons[reason] += 1
                screened_out.add(paper_id)
                status = PaperStatus.SCREENED_OUT
            elif status == PaperStatus.SCREENED_OUT:
                status = PaperStatus.WAITING
        papers.update(paper_id, status=status, is_listed_venue=paper_id in listed)
    if reasons:
        causes = ", ".join(f"{n} {reason}" for reason, n in reasons.most_common())
        log.info("%d of %d papers are screened out: %s", reasons.total(), len(papers.rows), causes)
    with journal.unit():
        clear_download_failures(with_file | screened_out, papers, journal)


def mark_listed_venues(settings: Settings, sightings: Sightings, files: Files) -> None:
    """Sets `is_listed_venue` in a run that only reads files, and so screens nothing."""
    listed = _in_listed_venues(settings, sightings, files)
    for paper_id in files.papers.rows:
        files.papers.update(paper_id, is_listed_venue=paper_id in listed)


def _in_listed_venues(settings: Settings, sightings: Sightings, files: Files) -> set[str]:
    """One mention is enough: a preprint's own record seldom knows where the paper appeared."""
    listed_name = cache(lambda venue: resolve_venue(venue, settings))
    mentions = chain(files.papers.rows.values(), sightings.values(), files.documents.values())
    return {files.papers.resolve(row["paper_id"]) for row in mentions if listed_name(row.get("venue"))}


def _reason_to_drop(paper: Row, is_listed: bool, settings: Settings, screen: Screen | None) -> str | None:
    """A paper is not dropped for an unknown year or title."""
    year = paper["year"]
    if paper["is_retracted"]:
        return "retracted"
    if year and not settings.first_year <= year <= (settings.last_year or year):
        return "outside the years"
    if settings.listed_venues_only and not is_listed:
        return "in no listed venue"
    if (
        screen
        and settings.screening
        and paper["title"]
        and not screen.reason_to_keep(paper["title"], paper["abstract"])
    ):
        return "off topic" if paper["abstract"] else "off topic by the title alone"
    return None
