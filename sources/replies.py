"""What the services share: reading a reply, following a cursor, and tidying a citation."""

import html
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import httpx

from .http import RetryError, ServiceClient
from .identifiers import normal_arxiv_id, normal_doi
from .protocol import Candidate, FailureKind, SearchTooHeavyError, SourceError

T = TypeVar("T")
log = logging.getLogger(__name__)

_MAX_FAILED_IN_A_ROW = 3
# Named tags only, since an abstract may say "p<q and r>s".
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|sec|title|br|div|list|list-item)(?: [^<>]*=[^<>]*)?\s*/?>")
_INLINE_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|i|b|em|strong|italic|bold|sub|sup|scp|tt|inline-formula|tex-math)(?: [^<>]*=[^<>]*)?/?>"
)


@dataclass(frozen=True, slots=True)
class Page:
    total: int  # of the whole search
    n_entries: int  # on this page, papers or not
    candidates: tuple[Candidate, ...]
    cursor: str | None = None
    is_timed_out: bool = False  # then its results and its count are incomplete


def from_json(read: Callable[[Any], T], response: httpx.Response) -> T:
    """Returns `read(response.json())`. Invalid JSON or an unexpected structure raises `ValueError`."""
    try:
        return read(response.json())
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"unexpected JSON, {error!r}") from error


def error_body(response: httpx.Response) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(body := response.json(), dict):
            return body
    return {}


def follow_cursor(
    client: ServiceClient,
    path: str,
    params: dict[str, str | int],
    read: Callable[[Any], Page],
    *,
    cursor_name: str,
    min_share: float = 1.0,
) -> Iterator[Candidate]:
    """Every page of one search. It is partial if it ends before `min_share` of the count on its first page."""
    n_received, total, cursors = 0, None, set()

    def read_non_empty(body: Any) -> Page:
        page = read(body)
        is_early = n_received < min_share * (page.total if total is None else total)
        if is_early and not (page.n_entries or page.is_timed_out):
            raise RetryError(FailureKind.PARTIAL, f"an empty page at result {n_received}, before the end")
        return page

    while True:
        page = client.ask(partial(from_json, read_non_empty), path, params=params)
        yield from page.candidates
        if page.is_timed_out:
            raise SearchTooHeavyError(FailureKind.PARTIAL, f"{client.name}: the search timed out with partial results")
        if page.cursor in cursors and page.n_entries:
            raise SourceError(FailureKind.PARTIAL, f"{client.name}: it repeats a page")
        n_received, total = n_received + page.n_entries, page.total if total is None else total
        if not page.cursor or not page.n_entries:
            break
        cursors.add(page.cursor)
        params = params | {cursor_name: page.cursor}
    if n_received < min_share * total:
        raise SourceError(FailureKind.PARTIAL, f"{client.name}: sent {n_received} of the {total} results it counted")


def deduplicated(searches: Iterable[Iterator[Candidate]]) -> Iterator[Candidate]:
    """The papers of all searches, without repeats. A partial search raises only after the others have run."""
    seen: set[str] = set()
    gap = None
    for search in searches:
        try:
            for candidate in search:
                if candidate.source_id not in seen:
                    seen.add(candidate.source_id)
                    yield candidate
        except SourceError as error:
            if error.kind is not FailureKind.PARTIAL:
                raise
            gap = gap or error
    if gap:
        raise gap


def plain(text: str | None) -> str | None:
    """One line, without publishers' markup."""
    return " ".join(_INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", html.unescape(text or ""))).split()) or None


def names(authors: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(filter(None, map(plain, authors)))


def publisher_doi(text: str | None) -> str | None:
    """arXiv's own DOI says no more than the arXiv id."""
    return None if normal_arxiv_id(text) else normal_doi(text)


def first_arxiv_id(texts: Iterable[str | None]) -> str | None:
    return next(filter(None, map(normal_arxiv_id, texts)), None)


def one_by_one(dois: Iterable[str], ask: Callable[[str], Candidate | None]) -> Iterator[tuple[str, Candidate]]:
    """A DOI that fails while others are answered counts as unknown, or it would hide those after it in every run."""
    errors: list[SourceError] = []
    has_answered = False
    for doi in dois:
        try:
            found = ask(doi)
        except SourceError as error:
            errors.append(error)
            if error.kind is not FailureKind.FAILED or len(errors) >= _MAX_FAILED_IN_A_ROW:
                raise
            log.warning("%s, when asked about %s", error, doi)
        else:
            errors, has_answered = [], True
            if found:
                yield doi, found
    if errors and not has_answered:
        raise errors[-1]
