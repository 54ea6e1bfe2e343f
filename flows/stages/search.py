"""The stage that asks each source for what is new."""

import hashlib
import logging
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlsplit

from ...schemas.errors import AttackbaseError
from ...schemas.home import Home
from ...schemas.relations import HARVESTS
from ...schemas.settings import Settings
from ...sources.protocol import FailureKind, Search, Source, SourceError
from ...sources.queries import search_groups
from ...sources.services import Service, chosen_services, is_any_reachable
from ...warehouse import connect
from ...warehouse.engine import Row, select
from ..state.journal import Journal, TransientError
from ..state.sightings import Sightings

log = logging.getLogger(__name__)

_COMPLETE, _UNFINISHED = "complete", "unfinished"
_GAP = "gap"  # all was read but the rest of the year from `since`, which has a lasting error
_ERRORS = (FailureKind.FAILED, FailureKind.PARTIAL, _GAP)
_LASTING, _RECENT = 3, 10  # an error is lasting once so many of the recent harvests had it
_RESULTS_PER_LINE = 1000
_DAY = timedelta(days=1)


def check_network(settings: Settings) -> None:
    """Fails within seconds when there is no network, where a search would first use up its retries."""
    urls = {service.name: service.url(settings) for service in chosen_services(settings)}
    if not is_any_reachable(list(urls.values())):
        hosts = ", ".join(f"{name} at {urlsplit(url).hostname}" for name, url in urls.items())
        raise AttackbaseError(f"no source can be reached ({hosts}): check the network")


def search_sources(home: Home, settings: Settings, sightings: Sightings, journal: Journal) -> None:
    """Asks each source for the papers that have appeared since its last search."""
    services = [service for service in chosen_services(settings) if service.source]
    harvests = journal.harvests = [_harvest(service, home, settings, sightings, journal) for service in services]
    journal.checkpoint(now=True)
    if harvests and all(row["outcome"] == FailureKind.UNREACHABLE and not row["n_results"] for row in harvests):
        raise TransientError("no source can be reached: check the network")
    journal.counts["n_failed"] += sum(row["outcome"] not in (_COMPLETE, _GAP) for row in harvests)


def _harvest(service: Service, home: Home, settings: Settings, sightings: Sightings, journal: Journal) -> Row:
    """Searches one date range after another, oldest first. If one fails, the row's `since` is its first day."""
    assert service.source
    source, today = service.source(settings), datetime.now(UTC).date()
    last_day = min(today, date(settings.last_year or today.year, 12, 31))
    groups = search_groups(settings)
    search_key = hashlib.sha256(repr((groups, settings.first_year, service.scope(settings))).encode()).hexdigest()[:12]
    with connect(home) as db:
        query = "FROM harvests WHERE source = ? AND search_key = ? ORDER BY run_id DESC LIMIT ?"
        earlier = select(db, query, source.name, search_key, _RECENT)
    resume_on = min(_next_first_day(earlier[0], service.overlap), last_day) if earlier else date.min
    first_day = max(date(settings.first_year, 1, 1), resume_on)
    n_over_budget = sum(
        row["outcome"] == FailureKind.OUT_OF_BUDGET and row["since"] == first_day for row in earlier[:2]
    )
    row = {"source": source.name, "search_key": search_key, "until": last_day, "n_results": 0, "outcome": _UNFINISHED}
    log.info("Searching %s from %s", source.name, first_day)
    windows = list(_windows(first_day, last_day, n_over_budget))
    if earlier and (earlier[0]["outcome"], earlier[0]["since"]) == (_GAP, first_day):
        late = min(earlier[0]["until"] - service.overlap, last_day)
        windows[1:] = [(max(since, late), until) for since, until in windows[1:] if until >= late]
    has_just_failed, n_failed = False, 0
    for since, until in windows:
        if row["outcome"] == _UNFINISHED:
            row["since"] = since
            journal.add(HARVESTS, row)  # in case the run is interrupted
        try:
            _record_window(source, Search(groups, since, until), row, sightings)
        except SourceError as error:
            row |= {"outcome": error.kind.value, "message": str(error)}
            n_failed += 1
            # A range that always fails must not hide the later ones. Two in a row mean that the service is down,
            # unless that has lasted.
            if error.kind is not FailureKind.PARTIAL and (has_just_failed or error.kind is not FailureKind.FAILED):
                break
            has_just_failed = error.kind is FailureKind.FAILED and not _is_lasting(row, earlier)
        else:
            has_just_failed = False
    # A later year that was read shows that the service is up.
    if n_failed == 1 and not n_over_budget and row["since"].year < last_day.year and _is_lasting(row, earlier):
        row["outcome"] = _GAP
    if row["outcome"] == _UNFINISHED:
        row |= {"since": first_day, "outcome": _COMPLETE}
    else:
        log.warning("%s (%s); the days from %s wait for the next run", row["message"], row["outcome"], row["since"])
    journal.add(HARVESTS, row)
    return row


def _is_lasting(harvest: Row, earlier: list[Row]) -> bool:
    n_alike = sum(row["outcome"] in _ERRORS and row["since"] == harvest["since"] for row in earlier)
    return harvest["outcome"] in _ERRORS and n_alike >= _LASTING


def _next_first_day(harvest: Row, overlap: timedelta) -> date:
    """The day from which the next harvest searches."""
    if harvest["outcome"] == FailureKind.OUT_OF_BUDGET:
        return harvest["since"]  # going back would spend the next budget on the same days
    late = harvest["until"] - overlap
    return late if harvest["outcome"] == _COMPLETE else min(harvest["since"], late)


def _windows(since: date, until: date, n_over_budget: int) -> Iterator[tuple[date, date]]:
    """Date ranges of a year. After a source's daily budget ran out they are months, and after two such runs days."""
    first_month = since.replace(day=1)
    while since <= until:
        if n_over_budget > 1 and since.replace(day=1) == first_month:
            last = since
        elif n_over_budget:
            last = (since.replace(day=28) + 4 * _DAY).replace(day=1) - _DAY
        else:
            last = date(since.year, 12, 31)
        yield since, min(last, until)
        since = last + _DAY


def _record_window(source: Source, search: Search, row: Row, sightings: Sightings) -> None:
    for candidate in source.harvest(search):
        sightings.record(candidate)
        row["n_results"] += 1
        if row["n_results"] % _RESULTS_PER_LINE == 0:
            log.info("%s: %d results so far, now in %d", source.name, row["n_results"], search.since.year)
