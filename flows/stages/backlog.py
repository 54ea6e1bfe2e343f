"""Which papers are due for a download, and in which order."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from ...schemas.errors import UsageError
from ...schemas.home import Home
from ...schemas.search_settings import parse_query
from ...schemas.settings import Settings
from ...schemas.vocabulary import PaperStatus
from ...sources import landmarks
from ...sources.queries import own_groups
from ...warehouse import connect
from ...warehouse.engine import Row
from ..digest.changes import profile_files
from ..state.downloads import DownloadHistory
from ..state.files import Files
from ..state.journal import Journal
from ..state.papers import Papers
from ..worth.cells import filled_cells
from ..worth.order import Coverage, Interests, Ranked, by_worth

# After this many failures a download is tried weekly and no longer makes a run partial: some hosts never come back.
MAX_FAILED_DOWNLOADS = 3
_WEEK_SECONDS = 7 * 24 * 3600
# Of every ten places in the queue, so that no kind of paper waits for the whole backlog of another.
_NEW_PLACES, _RETRY_PLACES, _LANDMARK_PLACES = 7, 2, 1


def due_papers(
    paper_ids: Collection[str] | None, settings: Settings, files: Files, journal: Journal, *, retry_failed: bool
) -> list[Row]:
    """Those of the given papers, or of all, that are to be downloaded. Some have no link."""

    def is_due(paper: Row) -> bool:
        if paper["status"] not in (PaperStatus.NO_PDF, PaperStatus.FAILED):
            return paper["status"] == PaperStatus.WAITING
        history = DownloadHistory(paper, files.home, settings)
        if paper["status"] == PaperStatus.NO_PDF:
            return bool(paper["pdf_urls"]) and (retry_failed or not history.closed.is_waiting)
        is_final = journal.failures.get(paper["paper_id"], {}).get("conditions") == history.conditions
        is_paused = history.count("failed") >= MAX_FAILED_DOWNLOADS and history.seconds_since_failure() < _WEEK_SECONDS
        return retry_failed or not (is_final or is_paused)

    wanted = files.papers.rows.keys() if paper_ids is None else set(map(files.papers.resolve, paper_ids))
    untried = sorted(wanted - files.paper_ids() - journal.tried_downloads)
    return list(filter(is_due, (files.papers[paper_id] for paper_id in untried)))


def count_waiting(settings: Settings, files: Files, journal: Journal) -> None:
    journal.counts["n_waiting"] = len(due_papers(None, settings, files, journal, retry_failed=False))


def in_order(due: list[Row], settings: Settings, files: Files, journal: Journal) -> Iterator[Ranked]:
    """By worth, with places for retries and landmarks. Only as many papers are ranked as are taken."""
    if not due:
        return
    papers, coverage = files.papers, _coverage(files, journal)
    n_citations = {paper_id: count.n_citations for paper_id, count in files.citation_counts.current().items()}
    queries = (*own_groups(settings), *map(parse_query, settings.topics))
    interests = Interests(queries, _profile_domains(files.home), files.home.learned_screen())
    taken: set[str] = set()

    def lane(members: list[Row], *kind: str) -> Iterator[Ranked]:
        for paper, reasons in by_worth(members, coverage, n_citations, interests):
            if paper["paper_id"] not in taken:  # a landmark that a search found is in two lanes
                taken.add(paper["paper_id"])
                yield Ranked(paper, (*kind, *reasons))

    found = [paper for paper in due if not is_only_landmark(paper, papers)]
    well_known = [paper for paper in due if landmarks.NAME in papers.sources_of(paper["paper_id"])]
    lanes = (
        (lane([paper for paper in found if paper["status"] == PaperStatus.WAITING]), _NEW_PLACES),
        (lane([paper for paper in found if paper["status"] != PaperStatus.WAITING], "tried before"), _RETRY_PLACES),
        (lane(well_known, "a landmark"), _LANDMARK_PLACES),
    )
    while turn := [ranked for rest, n_places in lanes for ranked in islice(rest, n_places)]:
        yield from turn


def first_in_order(due: list[Row], n_papers: int, settings: Settings, files: Files, journal: Journal) -> list[Row]:
    """The head of the queue as it is shown."""
    return [
        {"paper_id": paper["paper_id"], "title": paper["title"] or paper["doi"] or paper["paper_id"], "why": list(why)}
        for paper, why in islice(in_order(due, settings, files, journal), n_papers)
    ]


def is_only_landmark(paper: Row, papers: Papers) -> bool:
    return papers.sources_of(paper["paper_id"]) == {landmarks.NAME}


def _coverage(files: Files, journal: Journal) -> Coverage:
    journal.checkpoint(now=True)  # so that the warehouse has what this run has mined
    with connect(files.home) as db:
        filled = {files.papers.resolve(paper_id): cells for paper_id, cells in filled_cells(db).items()}
    with_file = [files.papers[paper_id] for paper_id in sorted(files.paper_ids())]
    coverage = Coverage((paper for paper in with_file if paper["status"] == PaperStatus.MINED), filled)
    for paper in with_file:
        if paper["status"] == PaperStatus.WAITING:  # for the parser, the LLM or a batch
            coverage.expect(paper)
    return coverage


def _profile_domains(home: Home) -> frozenset[str]:
    if not (paths := profile_files(home)):
        return frozenset()
    from ...scoring.risk.profiles import read_profiles

    domains = set()
    for path in paths:
        with suppress(UsageError):  # the digest tells of a faulty profile
            domains.add(read_profiles([path])[0].answers["domain"])
    return frozenset(domains)
