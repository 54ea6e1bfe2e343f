"""Crossref's records of DOIs: https://www.crossref.org/documentation/retrieve-metadata/rest-api/

It is not searched, since it knows neither phrases nor booleans.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx

from ..schemas.document import Citation
from .http import RetryError, ServiceClient
from .protocol import Candidate, FailureKind, SourceError
from .replies import error_body, from_json, names, one_by_one, plain

NAME = "crossref"
MIN_INTERVAL = 1.0  # the public pool's limit for lists
BATCH_SIZE = 40  # keeps the request line under 4 KB
_MAX_SINGLES = 10 * BATCH_SIZE  # with more rejections than that, the fault is in no DOI
_RETRACTIONS = {"retraction", "withdrawal", "removal"}


class _QueryRejectedError(SourceError):
    pass


class Crossref:
    """`options` are those of `ServiceClient`."""

    name = NAME

    def __init__(self, base_url: str, *, pace: float = 1, **options: Any) -> None:
        self._connect = partial(
            ServiceClient,
            "Crossref",
            base_url,
            min_interval=pace * MIN_INTERVAL,
            retry_pause=2 * pace,
            diagnose=_diagnose,
            **options,
        )

    def look_up(self, dois: Sequence[str]) -> Iterator[tuple[str, Candidate]]:
        listable = [doi for doi in dois if "," not in doi]  # a comma would end the filter
        singles = [doi for doi in dois if "," in doi]
        with closing(self._connect()) as client:
            for start in range(0, len(listable), BATCH_SIZE):
                batch = listable[start : start + BATCH_SIZE]
                params = {"filter": ",".join(f"doi:{doi}" for doi in batch), "rows": BATCH_SIZE}
                try:
                    works = client.ask(partial(from_json, _read_batch), "/works", params=params)
                except _QueryRejectedError:  # one DOI that it finds malformed fails the whole list
                    if len(singles) > _MAX_SINGLES:
                        raise
                    singles += batch
                    continue
                yield from ((work.source_id, work) for work in works if work.source_id in batch)
            yield from one_by_one(singles, partial(_work, client))


def _work(client: ServiceClient, doi: str) -> Candidate | None:
    return client.ask(_read_one, f"/works/{quote(doi, safe='')}", expected_statuses=(404,))


def read_works(body: Any) -> list[Candidate]:
    message = body["message"]
    return [_candidate(work) for work in message.get("items", [message])]


def _read_batch(body: Any) -> list[Candidate]:
    works = read_works(body)
    if len(works) < min(BATCH_SIZE, body["message"]["total-results"]):
        raise RetryError(FailureKind.PARTIAL, "sent fewer results than it counted")
    return works


def _read_one(response: httpx.Response) -> Candidate | None:
    return from_json(read_works, response)[0] if response.is_success else None


def _candidate(work: dict[str, Any]) -> Candidate:
    doi = work["DOI"].lower()
    # ACM files the part of a title after the colon as a subtitle.
    title = ": ".join(names([*(work.get("title") or ())[:1], *(work.get("subtitle") or ())[:1]]))
    authors = work.get("author") or ()
    # A volume of a series lists the series first and its own title last.
    venues = [(work.get("event") or {}).get("name"), *(work.get("container-title") or ())]
    citation = Citation(
        title=title or None,
        authors=names(each.get("name") or f"{each.get('given') or ''} {each.get('family') or ''}" for each in authors),
        year=((work.get("issued") or {}).get("date-parts") or [[None]])[0][0],
        venue=plain(venues[-1]),
        doi=doi,
    )
    is_retracted = any(notice.get("type") in _RETRACTIONS for notice in work.get("updated-by") or ())
    # Its links are left out, since they need not be open.
    return Candidate(
        NAME, doi, citation, plain(work.get("abstract")), (), is_retracted, work.get("is-referenced-by-count")
    )


def _diagnose(response: httpx.Response) -> None:
    faults = error_body(response).get("message")
    if response.status_code in (400, 404) and isinstance(faults, list):
        reasons = "; ".join(str(fault.get("message")) for fault in faults if isinstance(fault, dict))
        error = _QueryRejectedError if response.status_code == 400 else SourceError
        raise error(FailureKind.FAILED, f"query rejected ({reasons})")
