"""DBLP's SPARQL endpoint, which says where a paper was published. Its search API answers with a bot challenge."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx
import snowballstemmer

from ..schemas.document import Citation
from .boolean import halves, only_words
from .http import RetryError, ServiceClient
from .narrowing import with_narrowing
from .protocol import Candidate, FailureKind, Query, Search, SearchTooHeavyError, SourceError
from .replies import Page, deduplicated, error_body, first_arxiv_id, from_json, names, plain, publisher_doi

NAME = "dblp"
MIN_INTERVAL = 10.0  # from its robots.txt
PAGE_SIZE = 1000
MIN_PREFIX_LETTERS = 4
MAX_BRANCHES = 12  # of one query's UNION; the server's limit is not known
_HEADERS = {"Content-Type": "application/sparql-query", "Accept": "application/sparql-results+json"}
_HOMONYM_NUMBER = re.compile(r" \d{4}$")
_BRANCH = '{{ ?t{n} ql:contains-entity ?title . ?t{n} ql:contains-word "{words}" }}'
_QUERY = """PREFIX dblp: <https://dblp.org/rdf/schema#>
PREFIX ql: <http://qlever.cs.uni-freiburg.de/builtin-functions/>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
SELECT ?p ?title ?year (MIN(?in) AS ?venue) (MIN(STR(?link)) AS ?doi) (MIN(STR(?landing)) AS ?page)
  (GROUP_CONCAT(DISTINCT STR(?kind); SEPARATOR="|") AS ?type)
  (GROUP_CONCAT(DISTINCT ?signed; SEPARATOR="|") AS ?authors)
WHERE {{
  {{ SELECT DISTINCT ?p ?title ?year WHERE {{
    VALUES ?year {{ {years} }}
    VALUES ?stream {{ {streams} }}
    ?p dblp:publishedInStream ?stream ; dblp:yearOfPublication ?year ; dblp:title ?title .
    {titles}
  }} ORDER BY ?p LIMIT {limit} OFFSET {offset} }}
  ?p a ?kind .
  OPTIONAL {{ ?p dblp:publishedIn ?in }}
  OPTIONAL {{ ?p dblp:doi ?link }}
  OPTIONAL {{ ?p dblp:primaryDocumentPage ?landing }}
  OPTIONAL {{ ?p dblp:hasSignature ?s . ?s dblp:signatureOrdinal ?place ; dblp:signatureDblpName ?name }}
  BIND(COALESCE(CONCAT(STR(?place), "~", ?name), "") AS ?signed)
}} GROUP BY ?p ?title ?year ORDER BY ?p"""


class Dblp:
    """`streams` are the venues searched, such as conf/uss, and `more` is added to each search's queries.

    `options` are those of `ServiceClient`.
    """

    name = NAME

    def __init__(
        self,
        base_url: str,
        streams: Sequence[str],
        more: tuple[Query, ...] = (),
        *,
        pace: float = 1,
        page_size: int = PAGE_SIZE,
        **options: Any,
    ) -> None:
        self._streams, self._more, self._page_size = streams, more, page_size
        pause = pace * MIN_INTERVAL
        self._connect = partial(
            ServiceClient, "DBLP", base_url, min_interval=pause, retry_pause=pause, diagnose=_diagnose, **options
        )

    def harvest(self, search: Search) -> Iterator[Candidate]:
        """Searches whole years, since DBLP has no finer dates."""
        if not self._streams or not search.groups:
            return
        terms = title_terms(search.groups + self._more)
        with closing(self._connect()) as client:
            run = partial(self._search, client, range(search.since.year, search.until.year + 1))
            yield from deduplicated(
                with_narrowing(terms[at : at + MAX_BRANCHES], run, lambda part, _: halves(part))
                for at in range(0, len(terms), MAX_BRANCHES)
            )

    def _search(self, client: ServiceClient, years: range, terms: tuple[str, ...]) -> Iterator[Candidate]:
        query = partial(
            _QUERY.format,
            years=" ".join(f'"{year}"^^xsd:gYear' for year in years),
            streams=" ".join(f"<https://dblp.org/streams/{quote(stream)}>" for stream in self._streams),
            titles=" UNION ".join(_BRANCH.format(n=n, words=words) for n, words in enumerate(terms)),
            limit=self._page_size,
        )
        offset, seen = 0, set()
        while True:
            text = query(offset=offset)
            page = client.ask(partial(from_json, read_page), method="POST", content=text, headers=_HEADERS)
            new = [candidate for candidate in page.candidates if candidate.source_id not in seen]
            if page.candidates and not new:
                raise SourceError(FailureKind.PARTIAL, f"{client.name}: it repeats a page")
            yield from new
            seen.update(candidate.source_id for candidate in new)
            offset += page.n_entries
            # A page with fewer rows than its count was truncated by the server's limit.
            if page.total <= page.n_entries < self._page_size:
                return


def read_page(body: Any) -> Page:
    """`total` counts this page only."""
    rows = [{name: cell["value"] for name, cell in row.items()} for row in body["results"]["bindings"]]
    total = int(body.get("meta", {}).get("result-size-total", len(rows)))
    if total and not rows:
        raise RetryError(FailureKind.PARTIAL, f"an empty page that counts {total} results")
    return Page(total, len(rows), tuple(map(_candidate, rows)), None)


def title_terms(queries: tuple[Query, ...]) -> tuple[str, ...]:
    """With no abstracts to search, a title need only match a query's first list, which names the subject."""
    phrases = (phrase for query in queries for phrase in only_words(query[:1], r"[^\W_]+")[0])
    wanted = sorted({tuple(sorted(set(map(_as_prefix, phrase.lower().split())))) for phrase in phrases})

    def covers(broad: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
        return all(any(fnmatchcase(word, pattern) for word in narrow) for pattern in broad)

    def is_redundant(words: tuple[str, ...]) -> bool:
        return any(covers(other, words) and not covers(words, other) for other in wanted)

    return tuple(" ".join(words) for words in wanted if not is_redundant(words))


def _as_prefix(word: str) -> str:
    """DBLP does not stem, so `poisoned` has to be sent as `poison*` to find "poisoning"."""
    stem = snowballstemmer.stemmer("english").stemWord(word)
    while not word.startswith(stem):  # the stem of "policy" is "polici"
        stem = stem[:-1]
    prefix = stem if len(stem) >= MIN_PREFIX_LETTERS else word
    return prefix + "*" * (len(prefix) >= MIN_PREFIX_LETTERS)


def _candidate(row: dict[str, str]) -> Candidate:
    key = row["p"].partition("/rec/")[2] or row["p"]
    signatures = [each.split("~", 1) for each in row.get("authors", "").split("|") if "~" in each]
    signatures.sort(key=lambda signature: int(signature[0]))
    citation = Citation(
        title=plain(row["title"].removesuffix(".")),
        authors=names(_HOMONYM_NUMBER.sub("", name) for _, name in signatures),
        year=int(row["year"]),
        venue=plain(row.get("venue")),
        doi=publisher_doi(row.get("doi")),
        arxiv_id=first_arxiv_id([row.get("doi"), key]),
    )
    # The downloader finds the PDF on a landing page. One behind a DOI is mostly a paywall, so that DOI is looked up.
    pages = tuple(page for page in [row.get("page")] if page and "doi.org/" not in page)
    return Candidate(NAME, key, citation, pdf_urls=pages, is_retracted="#Withdrawn" in row.get("type", ""))


def _diagnose(response: httpx.Response) -> None:
    if reason := error_body(response).get("exception"):
        if response.status_code == 400:
            raise SourceError(FailureKind.FAILED, f"query rejected ({reason})")
        # With 429 too this is a query that ran out of time or memory, and no throttling.
        raise SearchTooHeavyError(FailureKind.FAILED, f"the query was too heavy ({reason})")
