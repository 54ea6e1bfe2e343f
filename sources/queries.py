"""What to search for: the built-in queries of queries.toml and the user's own."""

import tomllib
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from ..schemas.search_settings import SearchSettings, parse_query
from .protocol import Query


def plain_queries(settings: SearchSettings) -> list[str]:
    """For a service that ranks by relevance and takes what one types into a search box."""
    return list(dict.fromkeys([*(settings.queries or _generated_queries()), *settings.extra_queries]))


def search_groups(settings: SearchSettings) -> tuple[Query, ...]:
    """For a service that looks for exact phrases in title and abstract."""
    built_in = () if settings.queries else (tuple(map(tuple, group["all"])) for group in _data()["group"])
    return tuple(dict.fromkeys([*built_in, *own_groups(settings)]))


def title_groups(settings: SearchSettings) -> tuple[Query, ...]:
    """Searched beside `search_groups` by a service that has titles only."""
    return () if settings.queries else ((tuple(_data()["title_phrases"]),),)


def own_groups(settings: SearchSettings) -> tuple[Query, ...]:
    return tuple(map(parse_query, (*(settings.queries or ()), *settings.extra_queries)))


def _generated_queries() -> list[str]:
    axes = _data()["axes"]
    return [
        form.format(topic=topic, domain=domain)
        for block in _data()["plain"]
        for topic, form, domain in product(
            block.get("topics", [""]), axes[block["forms"]], axes[block["domains"]] if "domains" in block else [""]
        )
    ]


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("queries.toml").read_text(encoding="utf-8"))
