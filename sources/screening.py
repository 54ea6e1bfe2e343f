"""Whether a title and an abstract are about attacks on machine learning.

A logistic regression decides, on the words and on the concepts and rules of screening.toml. scripts/train_screen.py
writes its weights, and `attackbase train` adjusts them for one home.
"""

import hashlib
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import exp, fsum, log, sqrt
from pathlib import Path

from ahocorasick import Automaton
from pydantic import BaseModel, FiniteFloat, ValidationError

from ..schemas.errors import AttackbaseError
from .protocol import Query

WEIGHTS = Path(__file__).with_name("screening.json")
_PHRASES = Path(__file__).with_name("screening.toml")

_NO_ABSTRACT = "no_abstract"
_BRIEF = "is brief"  # a feature without weight, which chooses the threshold
_BRIEF_CHARACTERS = 100  # such an abstract says little more than a title
_STEM_LENGTH = 6
_CLEAR_SCORE = 0.3  # passes 7% of general ML papers, where the screen passes 30%
_OTHER_SENSE = "other_senses"
_OWN = "own "  # prefix of the concepts from the user's queries, which `other_senses` never masks
_OWN_RULE = "matches one of the user's queries"
_NUMBERS = (("", "s"), ("y", "ies"), ("sis", "ses"), *((end, f"{end}es") for end in ("s", "x", "z", "ch", "sh", "o")))
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_WORD_BYTES = bytes(byte if chr(byte).isalnum() or byte > 127 else ord(" ") for byte in range(256))
_WIDE_PUNCTUATION = re.compile(r"[^\w\x00-\x7f]")


@dataclass(frozen=True, slots=True)
class _Rule:
    name: str
    needs: frozenset[str]
    unless: frozenset[str] = frozenset()
    verdict: bool | None = None


class Weights(BaseModel):
    """The shipped model, or what a home adds to it. A paper passes at a logit of `least`, or of `least_by_title`."""

    weights: dict[str, FiniteFloat]
    intercept: FiniteFloat = 0
    least: FiniteFloat = 0
    least_by_title: FiniteFloat = 0

    def logit(self, features: dict[str, float]) -> float:
        weights = self.weights
        return self.intercept + fsum(weights[name] * value for name, value in features.items() if name in weights)


class Screen:
    """Papers that match one of `own_queries` pass too. `learned` is the content of a home's screen.json."""

    def __init__(self, own_queries: Iterable[Query] = (), learned: bytes | None = None) -> None:
        data = tomllib.loads(_PHRASES.read_text(encoding="utf-8"))
        concepts = {name: [p for line in lines for p in _expand(line)] for name, lines in data["concepts"].items()}
        self._rules = [
            _Rule(r["name"], frozenset(r["all"]), frozenset(r.get("unless", ())), r.get("verdict"))
            for r in data["rule"]
        ]
        for query in own_queries:
            lists = {f"{_OWN}{phrases}": [form for p in phrases for form in _numbers(p)] for phrases in query}
            concepts |= lists
            self._rules.insert(0, _Rule(_OWN_RULE, frozenset(lists), verdict=True))
        self._phrases = _automaton(concepts)
        self._model = _adjusted(learned) if learned is not None else _shipped()

    def reason_to_keep(self, title: str | None, abstract: str | None) -> str | None:
        """None for a paper that is off topic."""
        found = self._found(title, abstract)
        if rule := self._deciding(found):
            return rule.name if rule.verdict else None
        return "reads like a paper on attacks" if self.margin(self._features(title, abstract, found)) >= 0 else None

    def is_clearly_on_topic(self, title: str | None, abstract: str | None) -> bool:
        """The bar for papers that no search has chosen."""
        verdict = self.verdict_by_rule(title, abstract)
        return self.score(title, abstract) >= _CLEAR_SCORE if verdict is None else verdict

    def verdict_by_rule(self, title: str | None, abstract: str | None) -> bool | None:
        """None where the score decides."""
        rule = self._deciding(self._found(title, abstract))
        return rule.verdict if rule else None

    def is_own_topic(self, title: str | None, abstract: str | None) -> bool:
        return any(rule.name == _OWN_RULE for rule in self._holding(self._found(title, abstract)))

    def score(self, title: str | None, abstract: str | None) -> float:
        """From 0 to 1: how much the paper reads like one on attacks on machine learning."""
        return 1 / (1 + exp(min(-self._model.logit(self.features(title, abstract)), 700)))

    def margin(self, features: dict[str, float]) -> float:
        """By how much the logit exceeds what it takes to pass."""
        by_title = _BRIEF in features
        return self._model.logit(features) - (self._model.least_by_title if by_title else self._model.least)

    def features(self, title: str | None, abstract: str | None) -> dict[str, float]:
        return self._features(title, abstract, self._found(title, abstract))

    def _features(self, title: str | None, abstract: str | None, found: Counter[str]) -> dict[str, float]:
        features = {f"concept {name}": 0.3 * (1 + log(n)) for name, n in found.items()}
        features |= {f"rule {rule.name}": 0.3 for rule in self._holding(found)}
        if len((abstract or "").strip()) < _BRIEF_CHARACTERS:
            features[_BRIEF] = 0
        in_title = _stems(title)
        for place, stems, length in (("title ", in_title, 0.7), ("", in_title + _stems(abstract), 2.0)):
            counts = {place + stem: 1 + log(n) for stem, n in Counter(stems).items()}
            scale = length / sqrt(sum(n * n for n in counts.values()) or 1)
            features |= {name: n * scale for name, n in counts.items()}
        return features

    def _found(self, title: str | None, abstract: str | None) -> Counter[str]:
        in_title = self._concepts(title)
        found = in_title + self._concepts(abstract) + Counter(f"title.{concept}" for concept in in_title)
        if not (abstract and abstract.strip()):
            found[_NO_ABSTRACT] = 1
        return found

    def _deciding(self, found: Counter[str]) -> _Rule | None:
        return next((rule for rule in self._holding(found) if rule.verdict is not None), None)

    def _holding(self, found: Counter[str]) -> Iterator[_Rule]:
        return (rule for rule in self._rules if rule.needs <= found.keys() and rule.unless.isdisjoint(found))

    def _concepts(self, text: str | None) -> Counter[str]:
        hits = list(self._phrases.iter(f" {_words(text or '')} "))
        # Neighbouring phrases share a space, which is no overlap.
        masked = {at for end, (size, concepts) in hits if _OTHER_SENSE in concepts for at in range(end - size + 2, end)}
        return Counter(
            concept
            for end, (size, concepts) in hits
            for concept in concepts
            if not masked or concept.startswith((_OWN, _OTHER_SENSE)) or masked.isdisjoint(range(end - size + 2, end))
        )


def screen_version(learned: bytes | None) -> str:
    return hashlib.sha256(WEIGHTS.read_bytes() + _PHRASES.read_bytes() + (learned or b"")).hexdigest()[:12]


def _stems(text: str | None) -> list[str]:
    return [word[:_STEM_LENGTH] for word in _words(text or "").split()]


@cache
def _shipped() -> Weights:
    return Weights.model_validate_json(WEIGHTS.read_bytes())


def _adjusted(learned: bytes) -> Weights:
    """A home keeps only differences, so that it gains from a new release's weights too."""
    try:
        changes = Weights.model_validate_json(learned).weights
    except ValidationError as error:
        raise AttackbaseError("the home's screen.json is damaged: delete it to use the shipped screen") from error
    weights = _shipped().weights
    changed = {name: weights.get(name, 0) + change for name, change in changes.items()}
    return _shipped().model_copy(update={"weights": weights | changed})


def _automaton(concepts: dict[str, list[str]]) -> Automaton:
    by_spelling: dict[str, set[str]] = {}
    for concept, phrases in concepts.items():
        for phrase in phrases:
            for ending in ("",) if phrase.endswith("*") else (" ", "s "):
                by_spelling.setdefault(f" {_words(phrase)}{ending}", set()).add(concept)
    automaton = Automaton()
    for spelling, meanings in by_spelling.items():
        automaton.add_word(spelling, (len(spelling), tuple(meanings)))
    automaton.make_automaton()
    return automaton


def _numbers(phrase: str) -> set[str]:
    """The phrase with its last word as a singular and as a plural, since the services' searches find both."""
    *first, last = _words(phrase).split() or [""]
    forms = {last}
    for singular, plural in _NUMBERS:
        for one, other in ((singular, plural), (plural, singular)):
            stem = last.removesuffix(one)
            # "DNS" is no plural of "DN", nor "loss" of "los".
            if last.endswith(one) and len(stem + singular) > 2 and (singular or not stem.endswith("s")):
                forms.add(stem + other)
    return {" ".join([*first, form]) for form in forms}


def _expand(line: str) -> Iterator[str]:
    """`fool|{data,model} theft` gives `fool`, `data theft` and `model theft`."""
    for pattern in line.split("|"):
        pieces = _ALTERNATIVES.split(pattern)
        yield from map("".join, product(*(piece.split(",") if n % 2 else [piece] for n, piece in enumerate(pieces))))


def _words(text: str) -> str:
    # Translating bytes is several times quicker than a pattern, and every run screens every paper.
    plain = text.lower() if text.isascii() else _WIDE_PUNCTUATION.sub(" ", text.casefold())
    return b" ".join(plain.encode().translate(_WORD_BYTES).split()).decode()
