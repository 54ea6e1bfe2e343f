"""The stages that ask the citation graph: for papers that searches miss, and for how often waiting ones are cited."""

import logging
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from ...schemas.settings import Settings
from ...schemas.source_settings import SourceName
from ...schemas.vocabulary import Origin, PaperStatus, Role
from ...sources.protocol import Candidate, CitationGraph, FailureKind, SourceError
from ...sources.queries import own_groups
from ...sources.screening import Screen, screen_version
from ...sources.services import chosen_services
from ...warehouse.engine import Row
from ..state.citations import DAY_SECONDS, Followed, FollowedPapers
from ..state.files import Files
from ..state.journal import Journal
from ..state.papers import citation_of
from ..state.sightings import Sightings

log = logging.getLogger(__name__)

MAX_LINKS = 1000  # of one paper in each direction; a landmark has tens of thousands of citations
MAX_LINKS_PER_RUN = 20_000  # at 100 a page, a fifth of OpenAlex's keyless budget
MAX_ASKED_AGAIN = 5  # in one run, so that a night with nothing new stays cheap
MAX_COUNTED = 500
_MAX_SECONDS = 600  # for each of the two stages
_ASK_AGAIN_DAYS, _COUNT_AGAIN_DAYS, _LONGEST_WAIT_DAYS = 90, 180, 720
_OVERLAP = timedelta(days=400)  # services list papers late, and date some to 1 January
_MAX_FAILED_IN_A_ROW = 3
_PAPERS_PER_SAVE = 50
_OF_ONE_REQUEST = (FailureKind.FAILED, FailureKind.PARTIAL)
_Filter = Callable[[str | None, str | None], object]


def follow_citations(settings: Settings, sightings: Sightings, files: Files, journal: Journal) -> int:
    """Adds the papers on topic that mined ones cite or are cited by. Returns how many were new."""
    graphs = _Graphs("citations", settings, journal)
    if not graphs.working:
        return 0
    followed = FollowedPapers(files.home, files.papers.resolve)
    learned = files.home.learned_screen()
    version = screen_version(learned)
    marks = followed.since(files.first_run_at.timestamp(), version)
    due = _due_to_follow(marks, files)[: settings.max_followed]
    follower, n_found = _Follower(graphs, _filter_of(settings, learned), sightings, journal), journal.counts["n_found"]
    deadline = time.monotonic() + _MAX_SECONDS
    for n_done, paper in enumerate(due, start=1):
        if not graphs.working or follower.n_links >= MAX_LINKS_PER_RUN or time.monotonic() > deadline:
            break
        mark = follower.follow(paper, marks.get(paper["paper_id"], Followed(0)))
        followed.put(paper["paper_id"], mark._replace(screen_version=version))
        log.info("%s", paper["title"], extra={"progress": ("Following citations", n_done, len(due))})
        if n_done % _PAPERS_PER_SAVE == 0:
            _save(followed, journal)
    graphs.report()
    if due:
        _save(followed, journal)
    return journal.counts["n_found"] - n_found


def count_citations(settings: Settings, files: Files, journal: Journal) -> None:
    """For waiting papers whose count is unknown or old, unless one round takes them all anyway."""
    graphs, counts, with_file = _Graphs("citation counts", settings, journal), files.citation_counts, files.paper_ids()
    waiting = [
        paper
        for paper_id, paper in files.papers.rows.items()
        if paper["status"] == PaperStatus.WAITING and paper["pdf_urls"] and paper_id not in with_file
    ]
    known, old = counts.current(), time.time() - _COUNT_AGAIN_DAYS * DAY_SECONDS
    counted_at = {paper_id: count.counted_at for paper_id, count in known.items()}
    stale = [paper for paper in waiting if _has_id(paper) and counted_at.get(paper["paper_id"], 0) < old]
    stale.sort(key=lambda paper: counted_at.get(paper["paper_id"], 0))
    left = {citation_of(paper): paper["paper_id"] for paper in stale[:MAX_COUNTED]}
    deadline = time.monotonic() + _MAX_SECONDS
    for graph in list(graphs.working) if left and len(waiting) > settings.max_papers else ():
        try:
            for citation, n_citations in graph.count_citations(list(left)):
                counts.note(left.pop(citation), n_citations)
                if time.monotonic() > deadline:
                    break
            else:
                for paper_id in left.values():  # unknown to the service, so not to be asked about every night
                    counts.note(paper_id, 0)
        except SourceError as error:
            graphs.failed(graph, error)
            # One paper that always fails must not stay at the head of the list.
            if error.kind in _OF_ONE_REQUEST and left:
                counts.note(left.pop(next(iter(left))), 0)
        else:
            break
    graphs.report()
    counts.save()


class _Graphs:
    """The chosen services that have a citation graph, less those that are down in this run."""

    def __init__(self, purpose: str, settings: Settings, journal: Journal) -> None:
        self._purpose, self._journal = purpose, journal
        closed = (FailureKind.BLOCKED, FailureKind.OUT_OF_BUDGET, FailureKind.UNREACHABLE)
        down = {row["source"] for row in journal.harvests if row["outcome"] in closed}
        # Semantic Scholar first: it has the references of preprints, and no daily budget to share with the search.
        services = sorted(chosen_services(settings), key=lambda each: each.name is not SourceName.SEMANTIC_SCHOLAR)
        self.working = [each.graph(settings) for each in services if each.graph and each.name not in down]
        self._in_a_row = {graph.name: 0 for graph in self.working}
        self._errors: dict[str, SourceError] = {}

    def answered(self, graph: CitationGraph) -> None:
        self._in_a_row[graph.name] = 0

    def failed(self, graph: CitationGraph, error: SourceError) -> None:
        self._errors[graph.name] = error
        self._in_a_row[graph.name] += 1
        if error.kind not in _OF_ONE_REQUEST or self._in_a_row[graph.name] >= _MAX_FAILED_IN_A_ROW:
            self.working.remove(graph)

    def report(self) -> None:
        """A failure is stored for `status`. It does not make the run partial, since it loses nothing."""
        for name in self._in_a_row:
            subject = f"{name} {self._purpose}"
            if error := self._errors.get(name):
                log.warning("%s (%s); a later run asks for the %s again", error, error.kind, self._purpose)
                self._journal.store_failure(subject, f"{error} ({error.kind})", stage=self._purpose)
            else:
                self._journal.clear_failures(subject)


class _Follower:
    def __init__(self, graphs: _Graphs, is_wanted: _Filter, sightings: Sightings, journal: Journal) -> None:
        self._graphs, self._sightings, self._journal = graphs, sightings, journal
        self._is_wanted = is_wanted
        self.n_links = 0

    def follow(self, paper: Row, mark: Followed) -> Followed:
        """Asks one service after another, until one has answered and knows the paper's references."""
        citation, now, n_found = citation_of(paper), time.time(), self._journal.counts["n_found"]
        since = (datetime.fromtimestamp(mark.asked_at, UTC) - _OVERLAP).date() if mark.asked_at else None
        has_references, has_failed = mark.has_references, False
        for graph in list(self._graphs.working):
            try:
                has_references = has_references or bool(self._record(graph.references(citation)))
                self._record(graph.citations(citation, since))
            except SourceError as error:
                self._graphs.failed(graph, error)
                has_failed = True
            else:
                self._graphs.answered(graph)
                if has_references:
                    has_failed = False
                    break
        if has_failed:
            return mark._replace(tried_at=now, has_references=has_references, n_failed=mark.n_failed + 1)
        is_in_vain = mark.asked_at and self._journal.counts["n_found"] == n_found
        return Followed(now, now, has_references, mark.n_in_vain + 1 if is_in_vain else 0)

    def _record(self, linked: Iterator[Candidate]) -> int:
        """Returns how many there were, wanted or not."""
        n_before = self.n_links
        for candidate in islice(linked, MAX_LINKS):
            self.n_links += 1
            if self._is_wanted(candidate.citation.title, candidate.abstract):
                self._sightings.record(candidate)
        return self.n_links - n_before


def _filter_of(settings: Settings, learned: bytes | None) -> _Filter:
    """Most references are on other subjects. If they were stored, every run would screen them again."""
    screen = Screen(own_groups(settings), learned)
    if settings.queries:  # the user wants these topics only
        return screen.is_own_topic
    return screen.is_clearly_on_topic if settings.screening else lambda *_: True


def _due_to_follow(marks: dict[str, Followed], files: Files) -> list[Row]:
    """The user's own papers before the starter's, the latest found first. Those asked before keep a few places."""
    relevant = [row for row in files.extractions.values() if row["role"] != Role.NOT_RELEVANT]
    relevant.sort(key=lambda row: (row["origin"] == Origin.STARTER, -files.papers[row["paper_id"]]["position"]))
    papers = {paper["paper_id"]: paper for paper in (files.papers[row["paper_id"]] for row in relevant)}
    papers = {paper_id: paper for paper_id, paper in papers.items() if _has_id(paper) and not paper["is_retracted"]}
    again = sorted((_next_try(mark), paper_id) for paper_id, mark in marks.items() if paper_id in papers)
    again = [papers[paper_id] for due_at, paper_id in again[:MAX_ASKED_AGAIN] if due_at <= time.time()]
    new = [paper for paper_id, paper in papers.items() if paper_id not in marks]
    # By turns, so that a few papers that always fail never look like an outage and keep the new ones out.
    turns = [paper for pair in zip(new, again, strict=False) for paper in pair]
    return [*turns, *new[len(again) :], *again[len(new) :]]


def _next_try(mark: Followed) -> float:
    """A failure is tried again by the next night. Each further one doubles the wait, as does an answer with no news."""
    days = 2 ** (mark.n_failed - 1) - 0.5 if mark.n_failed else _ASK_AGAIN_DAYS * 2**mark.n_in_vain
    return mark.tried_at + min(days, _LONGEST_WAIT_DAYS) * DAY_SECONDS


def _has_id(paper: Row) -> bool:
    return bool(paper["doi"] or paper["arxiv_id"])


def _save(followed: FollowedPapers, journal: Journal) -> None:
    journal.checkpoint(now=True)  # first, or a kill would lose the new papers and keep the marks
    followed.save()
