"""The names and amounts that a paper uses, and how its text speaks of each. That tells a private name's kind."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from math import log1p
from pathlib import Path

from ...schemas.document import SectionKind
from ...schemas.names import NameKind, name_key, spellings_of
from ...schemas.reading import Condition
from ...schemas.vocabulary import Role
from ..amounts import parse_norm
from .evidence import Evidence, Passage, Source
from .features import WORD_MARK, bag, flags, stems
from .models import Example, Features, Model

NAMED: dict[Condition, NameKind] = {
    Condition.METHOD: "method",
    Condition.MODEL: "target_model",
    Condition.DATASET: "dataset",
    Condition.DEFENCE: "defence_name",
}
CONDITIONS = (*NAMED, Condition.NORM, Condition.EPSILON, Condition.POISON)

_RULES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_NAME, _NOUN, _ADJECTIVES, _CITED = (re.compile(_RULES[name]) for name in ("name", "noun", "adjectives", "cited"))
_AMOUNTS = {
    Condition(name): (each["signs"].split(), re.compile(each["pattern"].replace("VALUE", _RULES["value"])))
    for name, each in _RULES["amounts"].items()
}
_MAY_HOLD_AMOUNT = re.compile(r"[\d∞]|[lLℓ].?inf")
_HINTS = {stem: hint for hint, hints in _RULES["hints"].items() for stem in stems(hints)}
_COMPANY = ("defence", "stance", "claim", "proposal", "knowledge", "voice", "architecture", "dataset_domain")
_MOST_USES = 8
_MOST_TERMS = 70
_LEAST_OWN = 0.4


@dataclass(eq=False)
class Term:
    """A name in all its spellings, or an amount."""

    key: str
    kinds: tuple[Condition, ...]  # what it is known to be
    uses: list[tuple[Passage, str, int]] = field(default_factory=list)  # each with its spelling and offset

    @cached_property
    def spelling(self) -> str:
        spellings = [spelling for _, spelling, _ in self.uses]
        return max(spellings[:_MOST_USES], key=spellings.count)

    @property
    def short_key(self) -> str:
        """No feature holds more than two words of a paper."""
        return self.key[:12] if self.spelling.count(" ") < 2 else ""

    @cached_property
    def count(self) -> int:
        return sum(passage.source is not Source.CITED for passage, *_ in self.uses)

    @cached_property
    def weight(self) -> float:
        """Data sets and models are often named just once, in the set-up."""
        is_in_setup = any(passage.section is SectionKind.SETUP for passage, *_ in self.uses)
        return (self.count + len(self.uses) / 4 + is_in_setup) * (3 if self.kinds else 1) - 0.5

    @cached_property
    def features(self) -> Features:
        uses = [use for use in self.uses if use[0].source is not Source.CITED]
        uses = uses if len(uses) > 2 else self.uses
        sample, around, company = uses[:: len(uses) // _MOST_USES + 1], [], []
        for passage, spelling, start in sample:
            text, end = passage.text, start + len(spelling)
            before, after = stems(text[max(0, start - 40) : start])[-5:], stems(text[end : end + 28])[:3]
            around += ["<" + word for word in before[-2:]] + [">" + word for word in after[:2]]
            company += ["<" + _HINTS[word] for word in before if word in _HINTS] + _topics(passage)
            company += [">" + _HINTS[word] for word in after if word in _HINTS]
            company += ["next " + _HINTS[word] for word in after[:1] if word in _HINTS]
            company += ["cited"] * bool(_CITED.match(text, end)) + ["bracketed"] * (text[start - 1] == "(")
        features = {f"use:{name}": count / len(sample) for name, count in Counter(company).items()}
        features |= flags("used_in", {passage.source.name for passage, *_ in self.uses})
        return features | bag("use", around) | {"use:count": log1p(len(self.uses)) / 3}


class Glossary:
    def __init__(self, evidence: Evidence) -> None:
        self.terms: dict[str, Term] = {}
        self._in_text: dict[str, dict[Term, int]] = {}
        self._kinds: dict[tuple[Role, int], dict[Term, Features]] = {}
        for passage in evidence.passages:
            offsets = self._in_text[passage.text] = {}
            for key, kinds, spelling, start in _printed_terms(passage.text):
                term = self.terms.get(key) or self.terms.setdefault(key, Term(key, kinds))
                term.uses.append((passage, spelling, start))
                offsets.setdefault(term, start)

    def terms_in(self, text: str) -> dict[Term, int]:
        """Each with the offset of its first use."""
        if text not in self._in_text:
            found = [(self.terms[key], start) for key, *_, start in _printed_terms(text) if key in self.terms]
            self._in_text[text] = dict(reversed(found))
        return self._in_text[text]

    def term_of(self, text: str) -> Term | None:
        """This name or, failing that, the first one within it."""
        found = self.terms_in(text)
        return self.terms.get(_identify(text)[0]) or min(found, key=found.__getitem__, default=None)

    def about(self, text: str) -> Features:
        return term.features if (term := self.term_of(text)) else {}

    def examples(self, role: Role) -> dict[Term, Example]:
        """To ask which conditions the paper's chief terms state, and which is the name of its own method."""
        terms = sorted((term for term in self.terms.values() if term.weight > 1), key=lambda term: -term.weight)
        examples, seen = {}, Counter[Condition]()
        for rank, term in enumerate(terms[:_MOST_TERMS]):
            name, (first, _, start) = term.spelling, term.uses[0]
            features = flags("known", term.kinds or ["not"], 2) | bag("name", stems(name), 1.5)
            features |= {f"{WORD_MARK}key:{term.short_key}": 1.0, f"{WORD_MARK}ends:{term.key[-3:]}": 0.5}
            features |= {f"paper:{role}": 1.0, "rank": log1p(rank) / 3, "count": log1p(term.count) / 2}
            features |= {"capitals": sum(map(str.isupper, name)) / len(name), "n_words": len(name.split()) / 3}
            features |= {"opens_title": first.source is Source.TITLE and not start, "length": len(name) / 20}
            features |= {"cited": 1 - term.count / len(term.uses), "has_digit": any(map(str.isdigit, name))}
            # A name is mostly listed with others of its kind.
            sample = term.uses[:: len(term.uses) // 6 + 1]
            beside = [
                kind
                for passage, _, at in sample
                for other, start in self._in_text[passage.text].items()
                if other is not term and abs(start - at) < 32
                for kind in other.kinds
            ]
            features |= {f"beside:{kind}": count / len(sample) for kind, count in Counter(beside).items()}
            features |= {f"before:{kind}": log1p(seen[kind]) / 2 for kind in NAMED}
            seen.update(term.kinds)
            examples[term] = Example((features, term.features), (0,))
        return examples

    def kinds(self, role: Role, model: Model) -> dict[Term, Features]:
        """The answers to `examples`."""
        if (key := (role, id(model))) not in self._kinds:
            examples = self.examples(role)
            self._kinds[key] = dict(zip(examples, model.predict(list(examples.values())), strict=True))
        return self._kinds[key]

    def own_names(self, role: Role, model: Model) -> tuple[str, ...]:
        likely = [(kinds[Condition.OWN], term.spelling) for term, kinds in self.kinds(role, model).items()]
        return tuple(name for probability, name in sorted(likely)[-1:] if probability >= _LEAST_OWN)


def _topics(passage: Passage) -> list[str]:
    cued = [f"{topic}={value}" for topic, values in passage.cues.items() if topic in _COMPANY for value in values]
    return [*cued, passage.source.name, passage.section.value, *_hints_in(passage.text)]


@lru_cache(maxsize=1024)
def _hints_in(text: str) -> tuple[str, ...]:
    return tuple(sorted({_HINTS[stem] for word in text.lower().split() if (stem := word.rstrip(".,:")[:7]) in _HINTS}))


def _printed_terms(text: str) -> Iterator[tuple[str, tuple[Condition, ...], str, int]]:
    """Each one's key, known kinds, spelling and offset."""
    for found in _NAME.finditer(text):
        for key, kinds, name, offset in _names_within(found[0]):
            yield key, kinds, name, found.start() + offset
    for noun in _NOUN.finditer(text):
        before = _ADJECTIVES.search(text, max(0, noun.start() - 36), noun.start() + 1)
        if before and (name := text[before.start() : noun.end()]).split()[-2].islower():
            yield *_identify(name), name, before.start()
    for condition, (signs, pattern) in _AMOUNTS.items() if _MAY_HOLD_AMOUNT.search(text) else ():
        for found in pattern.finditer(text) if any(map(text.__contains__, signs)) else ():
            printed = found[found.lastindex or 0]
            meant = parse_norm(printed) if condition is Condition.NORM else printed.replace(" ", "")
            yield f"{condition}={meant}", (condition,), printed, found.start(found.lastindex or 0)


@lru_cache(maxsize=8192)
def _names_within(run: str) -> tuple[tuple[str, tuple[Condition, ...], str, int], ...]:
    """A run of capitalised words may be one name, or hold several: "Wide ResNet", "Vanilla PGD"."""
    words = run.split(" ")
    spans = [] if len(words) > 5 or _identify(run)[1] or words[-1].isdigit() else [(0, len(words))]
    start = 0
    while start < len(words):
        ends = range(min(start + 5, len(words)), start, -1)
        end = next((end for end in ends if _identify(" ".join(words[start:end]))[1]), None)
        if end or (words[start][0].isalpha() and not words[start][1:].islower()):
            spans.append((start, end or start + 1))
        start = end or start + 1
    names = dict.fromkeys(" ".join(words[start:end]) for start, end in spans)
    return tuple((*_identify(name), name, run.find(name)) for name in names if len(name) > 1)


def _identify(name: str) -> tuple[str, tuple[Condition, ...]]:
    key = name_key(name)
    short = key.removesuffix("attack").removesuffix("dataset") or key
    return _known().get(key) or _known().get(short) or (short, ())


@cache
def _known() -> dict[str, tuple[str, tuple[Condition, ...]]]:
    known: dict[str, tuple[str, tuple[Condition, ...]]] = {}
    for condition, kind in NAMED.items():
        for key, name in spellings_of(kind, None).items():
            canonical, kinds = known.get(key, (name_key(name), ()))
            known[key] = canonical, (*kinds, condition)
    return known
