"""A query in a service's boolean syntax."""

import re
from typing import NamedTuple
from urllib.parse import quote_plus

from .protocol import FailureKind, Query, SourceError

MAX_QUERY_LENGTH = 3000  # once encoded; servers commonly refuse request lines past 4 KB


class Syntax(NamedTuple):
    phrase: str
    either: str
    both: str
    word: str = r"\w+(?:[-'.]\w+)*"
    max_characters: int = MAX_QUERY_LENGTH

    def fits(self, text: str) -> bool:
        return len(text) <= self.max_characters and len(quote_plus(text)) <= MAX_QUERY_LENGTH


def only_words(query: Query, word: str) -> Query:
    """Only words are kept, so that a quote or a bracket in a phrase is never read as syntax."""
    cleaned = ((" ".join(re.findall(word, phrase)) for phrase in phrases) for phrases in query)
    lists = tuple(tuple(dict.fromkeys(filter(None, phrases))) for phrases in cleaned)
    if not lists or not all(lists):
        raise SourceError(FailureKind.FAILED, f"a part of the query {query} has no words")
    return lists


def boolean_searches(query: Query, syntax: Syntax) -> list[str]:
    """The query as one search, or as several if it is too long for one."""
    lists = only_words(query, syntax.word)
    text = syntax.both.join(f"({syntax.either.join(map(syntax.phrase.format, phrases))})" for phrases in lists)
    longest = max(lists, key=len)
    if syntax.fits(text) or len(longest) == 1:
        return [text]
    at, half = lists.index(longest), len(longest) // 2
    halves = (longest[:half], longest[half:])
    return [text for part in halves for text in boolean_searches((*lists[:at], part, *lists[at + 1 :]), syntax)]


def packed_searches(queries: tuple[Query, ...], syntax: Syntax) -> list[str]:
    """The queries in few searches, so that a paper which matches several is sent, and paid for, once."""
    packed: list[str] = []
    for text in (f"({text})" for query in queries for text in boolean_searches(query, syntax)):
        at = next((at for at, other in enumerate(packed) if syntax.fits(other + syntax.either + text)), None)
        if at is None:
            packed.append(text)
        else:
            packed[at] += syntax.either + text
    return packed
