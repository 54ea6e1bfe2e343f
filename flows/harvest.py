"""The stage that asks each source for what is new."""

import hashlib
import logging
from datetime import UTC, date, datetime, timedelta

from ..schemas.errors import AttackbaseError
from ..schemas.relations import HARVESTS, SIGHTINGS
from ..sources.arxiv import MIN_INTERVAL, Arxiv
from ..sources.protocol import Candidate, FailureKind, Search, Source, SourceError
from ..warehouse import connect
from .catalogue import citation_row
from .interrupts import uninterrupted
from .run import Run

log = logging.getLogger(__name__)

_QUERIES = (
    (("adversarial example", "adversarial attack", "data poisoning", "backdoor attack", "membership inference"),),
    (("model inversion", "model extraction", "model stealing", "jailbreak", "prompt injection"),),
)
# Services list a paper some time after its date.
_OVERLAP = timedelta(days=30)
_RESULTS_PER_LINE = 1000


def search_sources(run: Run) -> None:
    pause = MIN_INTERVAL * run.settings.pace
    sources = [Arxiv(run.settings.arxiv_url, min_interval=pause, retry_pause=pause)]
    outcomes = [_harvest(run, source) for source in sources]
    run.checkpoint(now=True)
    if set(outcomes) == {FailureKind.UNREACHABLE}:
        raise AttackbaseError("no source can be reached: check the network")


def _harvest(run: Run, source: Source) -> str:
    search_key = hashlib.sha256(repr((_QUERIES, run.settings.first_year)).encode()).hexdigest()[:12]
    search = Search(_QUERIES, _first_day(run, source.name, search_key), datetime.now(UTC).date())
    log.info("Searching %s from %s", source.name, search.since)
    outcome, message, n_results = "complete", None, 0
    try:
        for n_results, candidate in enumerate(source.harvest(search), start=1):
            with uninterrupted():
                record_candidate(run, candidate)
                run.checkpoint()
            if n_results % _RESULTS_PER_LINE == 0:
                log.info("%s: %d results so far", source.name, n_results)
    except SourceError as error:
        outcome, message = error.kind.value, str(error)
        run.counts["n_failed"] += 1
        log.warning("%s (%s)", message, outcome)
    window = {"source": source.name, "search_key": search_key, "since": search.since, "until": search.until}
    run.add(HARVESTS, window | {"outcome": outcome, "message": message, "n_results": n_results})
    return outcome


def _first_day(run: Run, source: str, search_key: str) -> date:
    query = """SELECT max("until") FROM harvests WHERE source = ? AND search_key = ? AND outcome = 'complete'"""
    with connect(run.home) as db:
        [(watermark,)] = db.execute(query, [source, search_key]).fetchall()
    first = date(run.settings.first_year, 1, 1)
    return max(first, watermark - _OVERLAP) if watermark else first


def record_candidate(run: Run, candidate: Candidate) -> None:
    catalogue, key = run.catalogue, (candidate.source, candidate.source_id)
    earlier = run.sightings.get(key, {})
    n_papers = len(catalogue.papers)
    paper_id = catalogue.join(candidate.citation, " ".join(key), known_id=earlier.get("paper_id"), is_catalogued=True)
    run.counts["n_found"] += len(catalogue.papers) > n_papers
    paper = catalogue.papers[paper_id]
    catalogue.update(
        paper_id,
        abstract=paper["abstract"] or candidate.abstract,
        pdf_urls=list(dict.fromkeys([*paper["pdf_urls"], *candidate.pdf_urls])),
        is_retracted=paper["is_retracted"] or candidate.is_retracted,
    )
    sighting = {"paper_id": paper_id, "source": key[0], "source_id": key[1], **citation_row(candidate.citation)}
    if sighting != earlier:
        run.sightings[key] = sighting
        run.add(SIGHTINGS, sighting)
