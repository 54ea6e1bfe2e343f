"""Finds the phrases of the TOML files beside this one in a text, in one pass over its words.

Each TOML table is a topic, and each key one of its values, with the comma-separated phrases that point to it.
`a|b` offers two words for one place, and `...` skips a few words. Punctuation and plurals are ignored, and so is
letter case, except in words written with a capital.
Within a topic the longest phrase wins, so the value `_` can swallow a false friend.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import compress, count, product

__all__ = ["Cues", "cues_in"]

Cues = Mapping[str, tuple[str, ...]]  # per topic, its values in the order of their first mention

_Matches = dict[str, tuple[list[str], int]]  # per topic, a phrase's values and the place where it ends

_WORD = re.compile(r"[^\W\d_]+|\d+")
_ASCII_WORD = re.compile(r"[A-Za-z]+|[0-9]+")  # the same, but faster
_FALSE_FRIEND = "_"
_GAP = "..."
_MAX_GAP = 3  # words


@dataclass(frozen=True, slots=True)
class _Phrase:
    topic: str
    value: str
    capitalised: tuple[tuple[int, str], ...]  # words that must be printed just so, with their places from the end


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    phrases: list[_Phrase] = field(default_factory=list)


@lru_cache(maxsize=4096)
def cues_in(text: str) -> Cues:
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text)
    stems = list(map(_stem, words))
    nodes = list(map(_phrase_tree().following.get, stems))
    found: dict[str, dict[str, None]] = defaultdict(dict)
    read_up_to: dict[str, int] = {}
    for start, node in zip(compress(count(), nodes), filter(None, nodes), strict=True):
        if not node.phrases and node.following.keys().isdisjoint((_GAP, *stems[start + 1 : start + 2])):
            continue
        for topic, (values, end) in _longest_phrases(node, words, stems, start).items():
            if start >= read_up_to.get(topic, 0):
                read_up_to[topic] = end
                if _FALSE_FRIEND not in values:
                    found[topic] |= dict.fromkeys(values)
    return {topic: tuple(values) for topic, values in found.items()}


def _longest_phrases(node: _Node | None, words: list[str], stems: list[str], start: int) -> _Matches:
    longest: _Matches = {}
    end = start + 1
    while node is not None:
        here: _Matches = {}
        for phrase in node.phrases:
            if not phrase.capitalised or all(words[end + i] in (word, word + "s") for i, word in phrase.capitalised):
                here.setdefault(phrase.topic, ([], end))[0].append(phrase.value)
        longest |= here
        if gap := node.following.get(_GAP):
            for resumed in range(end, min(end + _MAX_GAP + 1, len(stems))):
                if rest := gap.following.get(stems[resumed]):
                    longest |= _longest_phrases(rest, words, stems, resumed)
        node = node.following.get(stems[end]) if end < len(stems) else None
        end += 1
    return longest


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    stem = word.lower()
    if stem[-1] == "s" and (stem[-2] != "s" if len(stem) > 3 else re.fullmatch("[A-Z]{2}s", word)):  # a plural
        stem = re.sub("(?<=ch|sh|ss)e$|(?<=x)e$", "", re.sub("ie$", "y", stem[:-1]))
    return stem.replace("defens", "defenc").replace("isation", "ization")


@cache
def _phrase_tree() -> _Node:
    root = _Node()
    for topic, value, words in _all_phrases():
        node = root
        for stem in map(_stem, words):
            node = node.following.get(stem) or node.following.setdefault(stem, _Node())
        capitalised = tuple((place, word) for place, word in enumerate(words, -len(words)) if word != word.lower())
        node.phrases.append(_Phrase(topic, value, capitalised))
    return root


def _all_phrases() -> Iterator[tuple[str, str, list[str]]]:
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if not file.name.endswith(".toml"):
            continue
        for topic, values in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for value, phrases in values.items():
                for phrase in phrases.split(","):
                    for choice in product(*(place.split("|") for place in phrase.split())):
                        yield topic, value, re.findall(rf"{_WORD.pattern}|{re.escape(_GAP)}", " ".join(choice))
