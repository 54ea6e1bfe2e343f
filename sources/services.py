"""The scholarly services, set up from the settings."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from queue import Empty, SimpleQueue
from typing import Any

import httpx
from pydantic import SecretStr

from ..schemas.settings import Settings
from ..schemas.source_settings import SourceName
from . import arxiv
from .addresses import proxy_for
from .crossref import Crossref
from .dblp import Dblp, title_terms
from .google_scholar import GoogleScholar
from .openalex import OpenAlex
from .protocol import CitationGraph, Registry, Search, Source
from .queries import plain_queries, search_groups, title_groups
from .semantic_scholar import SemanticScholar
from .transfer import CONNECT_SECONDS
from .venues import listed_venues

_PROBE_PHRASE = "membership inference"
_PROBE_DOI = "10.5555/12345678"  # Crossref's own test record
_PROBE_OPTIONS = {"attempts": 1, "throttle_patience": 0, "timeout": 20}


@dataclass(frozen=True, slots=True)
class Service:
    """`source` and `registry` take the settings, and options of `ServiceClient`."""

    name: SourceName
    source: Callable[..., Source] | None = None
    overlap: timedelta = timedelta()  # how long after its date a paper may still be added
    scope: Callable[[Settings], object] = lambda _: None  # what else decides the results, beside the search
    registry: Callable[..., Registry] | None = None
    graph: Callable[[Settings], CitationGraph] | None = None

    def url(self, settings: Settings) -> str:
        return getattr(settings, f"{self.name}_url")

    def probe(self, settings: Settings) -> None:
        """One small request of the kind that a refresh sends, with no retry. Raises `SourceError`."""
        if self.source:
            day = date.today() - timedelta(days=30)
            one_query = settings.model_copy(update={"queries": (_PROBE_PHRASE,), "extra_queries": ()})
            next(self.source(one_query, **_PROBE_OPTIONS).harvest(Search((((_PROBE_PHRASE,),),), day, day)), None)
        elif self.registry:
            next(self.registry(settings, **_PROBE_OPTIONS).look_up([_PROBE_DOI]), None)


def _arxiv(settings: Settings, **options: Any) -> Source:
    pause = arxiv.MIN_INTERVAL * settings.pace
    return arxiv.Arxiv(settings.arxiv_url, min_interval=pause, retry_pause=pause, **options)


def _openalex(settings: Settings, **options: Any) -> OpenAlex:
    return OpenAlex(settings.openalex_url, _revealed(settings.openalex_api_key), pace=settings.pace, **options)


def _semantic_scholar(settings: Settings, **options: Any) -> SemanticScholar:
    key = _revealed(settings.semantic_scholar_api_key)
    return SemanticScholar(settings.semantic_scholar_url, key, pace=settings.pace, **options)


def _dblp(settings: Settings, **options: Any) -> Source:
    return Dblp(settings.dblp_url, _dblp_streams(settings), title_groups(settings), pace=settings.pace, **options)


def _dblp_scope(settings: Settings) -> object:
    return _dblp_streams(settings), title_terms(search_groups(settings) + title_groups(settings))


def _dblp_streams(settings: Settings) -> list[str]:
    return sorted({venue.dblp_stream for venue in listed_venues(settings) if venue.dblp_stream})


def _crossref(settings: Settings, **options: Any) -> Registry:
    return Crossref(settings.crossref_url, pace=settings.pace, **options)


def _google_scholar(settings: Settings, **options: Any) -> Source:
    return GoogleScholar(settings.google_scholar_url, plain_queries(settings), pace=settings.pace, **options)


def _revealed(key: SecretStr | None) -> str | None:
    return key.get_secret_value().strip() if key else None


SERVICES = (
    Service(SourceName.ARXIV, _arxiv, timedelta(days=30)),
    # A longer overlap would outgrow the keyless budget.
    Service(SourceName.OPENALEX, _openalex, timedelta(days=60), registry=_openalex, graph=_openalex),
    # It dates a paper with no known day to 1 January, and adds venues late.
    Service(SourceName.SEMANTIC_SCHOLAR, _semantic_scholar, timedelta(days=400), graph=_semantic_scholar),
    # Proceedings can arrive well into the next year.
    Service(SourceName.DBLP, _dblp, timedelta(days=365), scope=_dblp_scope),
    Service(SourceName.CROSSREF, registry=_crossref),
    Service(SourceName.GOOGLE_SCHOLAR, _google_scholar, timedelta(days=90), scope=plain_queries),
)


def chosen_services(settings: Settings) -> list[Service]:
    return [service for service in SERVICES if service.name in settings.chosen_sources]


def is_any_reachable(urls: list[str]) -> bool:
    """Whether one of the hosts, or its proxy, accepts a connection. No request is sent."""
    answers: SimpleQueue[bool] = SimpleQueue()

    def knock(url: httpx.URL) -> None:
        url = httpx.URL(proxy_for(url) or url)
        address = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        try:
            socket.create_connection(address, CONNECT_SECONDS).close()
        except (OSError, UnicodeError):
            answers.put(False)
        else:
            answers.put(True)

    # Daemon threads, since nothing can cut a name's look-up short.
    for url in urls:
        threading.Thread(target=knock, args=(httpx.URL(url),), daemon=True).start()
    with suppress(Empty):
        # A host's first address may be a dead IPv6 route, which takes one whole time-out.
        return any(answers.get(timeout=1.5 * CONNECT_SECONDS) for _ in urls)
    return False
