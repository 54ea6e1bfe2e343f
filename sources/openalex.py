"""OpenAlex's works: https://help.openalex.org"""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx

from ..schemas.document import Citation
from .boolean import Syntax, pack_halves, pack_text, packed
from .http import RetryError, ServiceClient
from .narrowing import with_narrowing
from .protocol import Candidate, FailureKind, Search, SearchTooHeavyError, SourceError
from .replies import (
    Page,
    deduplicated,
    error_body,
    first_arxiv_id,
    follow_cursor,
    from_json,
    names,
    one_by_one,
    plain,
    publisher_doi,
)
from .transfer import retry_after

NAME = "openalex"
MIN_INTERVAL = 0.2
MIN_INTERVAL_OF_KEYLESS_SEARCH = 1.0  # its limit for searches with many operators
PAGE_SIZE = 100
_SYNTAX = Syntax(phrase='"{}"', either=" OR ", both=" AND ", max_characters=1450)  # it refuses 1,500
_FIELDS = (
    "id,doi,title,publication_year,type,authorships,abstract_inverted_index,is_retracted,"
    "primary_location,best_oa_location,locations,cited_by_count"
)
# These repeat a paper's title without being the paper.
_NOT_PAPERS = {"dataset", "erratum", "paratext", "peer-review", "retraction", "software", "supplementary-materials"}
_NOT_VENUES = {"repository", "metadata"}
_SERIES = {"book series", "ebook platform"}


class _QueryRejectedError(SourceError):
    pass


class OpenAlex:
    """`options` are those of `ServiceClient`."""

    name = NAME

    def __init__(self, base_url: str, key: str | None = None, *, pace: float = 1, **options: Any) -> None:
        connect = partial(
            ServiceClient,
            "OpenAlex",
            base_url,
            retry_pause=2 * pace,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            diagnose=partial(_diagnose, has_key=bool(key)),
            **options,
        )
        self._connect = partial(connect, min_interval=pace * MIN_INTERVAL)
        self._connect_to_search = partial(
            connect, min_interval=pace * (MIN_INTERVAL if key else MIN_INTERVAL_OF_KEYLESS_SEARCH)
        )
        self._has_search_filter = True

    def harvest(self, search: Search) -> Iterator[Candidate]:
        """By the day of publication: asking by the day of indexing takes a paid plan."""
        with closing(self._connect_to_search()) as client:
            yield from deduplicated(
                with_narrowing(replace(search, groups=pack), partial(self._search, client), _halves)
                for pack in packed(search.groups, _SYNTAX)
            )

    def look_up(self, dois: Sequence[str]) -> Iterator[tuple[str, Candidate]]:
        """One by one, which is free."""
        with closing(self._connect()) as client:
            yield from one_by_one(dois, partial(_work, client))

    def count_citations(self, papers: Sequence[Citation]) -> Iterator[tuple[Citation, int]]:
        with closing(self._connect()) as client:
            for paper in papers:
                if (found := _work_of(client, paper)) and found.n_citations is not None:
                    yield paper, found.n_citations

    def references(self, paper: Citation) -> Iterator[Candidate]:
        return self._linked(paper, "cited_by:{}")

    def citations(self, paper: Citation, since: date | None = None) -> Iterator[Candidate]:
        return self._linked(paper, "cites:{}" + (f",from_publication_date:{since}" if since else ""))

    def _linked(self, paper: Citation, link_filter: str) -> Iterator[Candidate]:
        with closing(self._connect()) as client:
            if found := _work_of(client, paper):
                yield from _works(client, {"filter": link_filter.format(found.source_id)})

    def _search(self, client: ServiceClient, search: Search) -> Iterator[Candidate]:
        """A plain `search=` also matches full texts, and would spend the budget on papers that only cite an attack."""
        text = pack_text(search.groups, _SYNTAX)
        days = f"from_publication_date:{search.since},to_publication_date:{search.until}"
        if self._has_search_filter:
            try:
                yield from _works(client, {"filter": f"title_and_abstract.search:{text},{days}"})
                return
            except _QueryRejectedError as error:
                # The filter is deprecated, and its successor is in the server's source but not yet in its manual.
                if not any(word in error.message for word in (".search", "deprecated")):
                    raise
                self._has_search_filter = False
        yield from _works(client, {"search.title_and_abstract": text, "filter": days})


def _halves(search: Search, depth: int) -> list[Search]:
    """Fewer phrases and fewer days by turns, since either may be what takes the time."""
    middle = search.since + (search.until - search.since) // 2
    by_days = [replace(search, until=middle), replace(search, since=middle + timedelta(days=1))]
    by_phrases = [replace(search, groups=pack) for pack in pack_halves(search.groups)]
    return by_days if search.since < search.until and (depth % 2 or not by_phrases) else by_phrases


def _works(client: ServiceClient, params: dict[str, str | int]) -> Iterator[Candidate]:
    paging = {"select": _FIELDS, "per_page": PAGE_SIZE, "cursor": "*"}
    return follow_cursor(client, "/works", params | paging, read_page, cursor_name="cursor")


def _work(client: ServiceClient, doi: str) -> Candidate | None:
    path = f"/works/doi:{quote(doi, safe='')}"
    return client.ask(_read_one, path, params={"select": _FIELDS}, expected_statuses=(404,))


def _work_of(client: ServiceClient, paper: Citation) -> Candidate | None:
    dois = filter(None, [paper.doi, paper.arxiv_id and f"10.48550/arxiv.{paper.arxiv_id}"])
    return next(filter(None, (_work(client, doi) for doi in dois)), None)


def read_page(body: Any) -> Page:
    works, meta = body["results"], body["meta"]
    candidates = tuple(filter(None, map(_candidate, works)))
    return Page(int(meta["count"]), len(works), candidates, meta.get("next_cursor"), bool(meta.get("timed_out")))


def _read_one(response: httpx.Response) -> Candidate | None:
    return from_json(_candidate, response) if response.is_success else None


def _candidate(work: dict[str, Any]) -> Candidate | None:
    source_id = work["id"].rpartition("/")[2]
    if not (title := plain(work.get("title"))) or work.get("type") in _NOT_PAPERS:
        return None
    places = list(filter(None, [work.get("primary_location"), *(work.get("locations") or ())]))
    authors = work.get("authorships") or ()
    citation = Citation(
        title=title,
        authors=names(
            (each.get("author") or {}).get("display_name") or each.get("raw_author_name") for each in authors
        ),
        year=work.get("publication_year"),
        venue=next(filter(None, map(_venue, places)), None),
        doi=publisher_doi(work.get("doi")),
        arxiv_id=first_arxiv_id(
            [work.get("doi"), *(p.get(k) for p in places for k in ("landing_page_url", "pdf_url"))]
        ),
    )
    open_places = [work.get("best_oa_location") or {}, *(place for place in places if place.get("is_oa"))]
    pdf_urls = tuple(dict.fromkeys(filter(None, (place.get("pdf_url") for place in open_places))))
    abstract = _abstract(work.get("abstract_inverted_index") or {})
    return Candidate(
        NAME, source_id, citation, abstract, pdf_urls, bool(work.get("is_retracted")), work.get("cited_by_count")
    )


def _venue(place: dict[str, Any]) -> str | None:
    source = place.get("source") or {}
    if source.get("type") in _NOT_VENUES:
        return None
    spellings = [source.get("display_name"), place.get("raw_source_name")]
    # A series such as "Lecture Notes in Computer Science" holds many conferences.
    return plain(next(filter(None, spellings[::-1] if source.get("type") in _SERIES else spellings), None))


def _abstract(positions: dict[str, list[int]]) -> str | None:
    return plain(" ".join(word for _, word in sorted((at, word) for word in positions for at in positions[word])))


def _diagnose(response: httpx.Response, *, has_key: bool) -> None:
    body = error_body(response)
    message = str(body.get("message", ""))
    if response.status_code == 429 and message.startswith("Insufficient budget"):
        advice = "" if has_key else "; a free key in OPENALEX_API_KEY has ten times as much"
        raise SourceError(FailureKind.OUT_OF_BUDGET, f"the day's budget is spent until midnight UTC{advice}")
    if body.get("error") == "Plan upgrade required":
        raise SourceError(FailureKind.BLOCKED, f"the request needs a paid plan ({message})")
    if body.get("reason") == "query_timeout":
        raise SearchTooHeavyError(FailureKind.PARTIAL, f"the search timed out (HTTP {response.status_code})")
    if not has_key and response.status_code in (429, 503) and re.search("anonymous|api key", message, re.IGNORECASE):
        advice = "search without a key is paused or throttled; a free key in OPENALEX_API_KEY avoids that"
        raise RetryError(FailureKind.BLOCKED, advice, retry_after(response.headers))
    if response.status_code == 401:
        raise SourceError(FailureKind.BLOCKED, "the key is missing or was refused (HTTP 401)")
    if response.status_code == 400 and message:
        raise _QueryRejectedError(FailureKind.FAILED, f"query rejected ({message})")
