"""Ways to turn text into features."""

import re
from collections.abc import Iterable
from itertools import pairwise
from math import sqrt

from .cues import cues_in
from .models import Features

WORD_MARK = "~"  # begins a feature that only the regression reads: there are too many of them for the trees
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[%±=/@↑↓→Δ∆✓✗×#]")
_STEM_LENGTH = 7


def stems(text: str) -> list[str]:
    return ["0" if token[0].isdigit() else token[:_STEM_LENGTH] for token in _TOKEN.findall(text.lower())]


def bag(place: str, tokens: Iterable[str], weight: float = 1.0) -> Features:
    """Of a length that does not grow with the text's."""
    names = dict.fromkeys(f"{WORD_MARK}{place}:{token}" for token in tokens)
    value: float = weight / sqrt(len(names) or 1)
    return dict.fromkeys(names, value)


def pairs_in(text: str) -> list[str]:
    """Single words and pairs. No feature holds more of a paper than that."""
    tokens = stems(text)
    return [*tokens, *map(" ".join, pairwise(tokens))]


def words(place: str, text: str, weight: float = 1.0) -> Features:
    return bag(place, pairs_in(text), weight)


def flags(place: str, names: Iterable[object], weight: float = 1.0) -> Features:
    return {f"{place}:{name}": weight for name in names}


def placed(place: str, features: Features, weight: float = 1.0) -> Features:
    """The same features under another name, so that they get weights of their own."""
    return {f"{name}@{place}": value * weight for name, value in features.items()}


def phrases(text: str) -> list[str]:
    """The cues that say what an experiment is about."""
    topics = ("family", "knowledge", "feedback", "defence", "undefended_label", "mode", "scene", "closed_target")
    cues = cues_in(text)
    return [f"{topic}={value}" for topic in (*topics, "legend", "stance", "claim") for value in cues.get(topic, ())]
