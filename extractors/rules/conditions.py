"""What could state a result's conditions: one of its headers, or a term for its whole table or sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log, log1p
from statistics import fmean
from typing import NamedTuple

from ...schemas.names import is_only_ours, name_key, without_marks
from ...schemas.reading import Condition
from .candidates import Candidate, Place
from .features import WORD_MARK, bag, stems
from .glossary import CONDITIONS, NAMED, Term
from .headers import Header, Scope, header_examples, headers_of, paper_features
from .models import Example, Features, Models
from .profile import Paper, Profile

_MOST_OF_PAPER = 3  # values of one condition that a place may have without naming them
_MOST_NEARBY = 4
_LEAST_KIND = 0.04  # below this probability a header or term is no option for a condition


class Option(NamedTuple):
    condition: Condition
    value: str
    results: list[Candidate]  # for which it would hold
    example: Example


class Setup:
    """One paper's results, with what the models `term` and `header` make of its terms and headers."""

    def __init__(self, paper: Paper, profile: Profile, scopes: list[Scope], models: Models) -> None:
        self.glossary, self.sentences, self.of_paper = paper.glossary, paper.document.sentences, paper_features(profile)
        self.terms = self.glossary.kinds(profile.role, models["term"])
        self.own_name = next(iter(self.glossary.own_names(profile.role, models["term"])), None)
        examples = header_examples(scopes, profile)
        self.headers = dict(zip(examples, models["header"].predict(list(examples.values())), strict=True))
        self.cells = {r.number.printed: r for scope in reversed(scopes) if scope.place.sheet for r in scope.results}
        self._likely: dict[Condition, dict[Term, float]] = {}
        for condition in CONDITIONS:
            likely = [(term, p) for term, kinds in self.terms.items() if (p := kinds[condition]) >= _LEAST_KIND]
            self._likely[condition] = dict(sorted(likely, key=lambda pair: -pair[1])[:25])
        self._in_section: dict[object, Counter[Term]] = defaultdict(Counter)
        for sentence in self.sentences:
            self._in_section[sentence.section].update(self.glossary.terms_in(sentence.text).keys())
        self._citing = [(i, s.text) for i, s in enumerate(self.sentences) if "Tab" in s.text or "TAB" in s.text]
        self._of_terms: dict[tuple[Term | None, Condition], Features] = {}
        # What a term is in one table's header, it is elsewhere too.
        self._as_header: dict[Term | None, list[Features]] = defaultdict(list)
        for (_, header), kinds in self.headers.items():
            self._as_header[self.glossary.term_of(header[2])].append(kinds)

    def texts(self, scope: Scope) -> dict[str, str]:
        if scope.place.sheet:
            return scope.place.texts
        printed = scope.results[0].number.printed
        # A sentence often restates a cell.
        headers = headers_of(self.cells[printed]) if len(printed) > 3 and printed in self.cells else []
        cell = "".join(f" ; {label}" for *_, label in headers)
        return scope.place.texts | {"mention": self.sentences[max(scope.place.index - 1, 0)].text, "cell": cell}

    def options(self, scope: Scope, conditions: Iterable[Condition]) -> Iterator[Option]:
        place, terms_of = scope.place, {header: self._terms_of(header[2]) for header in scope.under}
        named = {where: self.glossary.terms_in(text) for where, text in self.texts(scope).items()}
        counts = {"section": self._in_section[place.section], "near": self._near(place)}
        naming: dict[Term, set[Candidate]] = defaultdict(set)
        for header, term in ((header, term) for header, terms in terms_of.items() for term in terms):
            naming[term].update(scope.under[header])
        for condition in conditions:
            likely, of_headers = self._likely[condition], self._likely_headers(scope, condition, terms_of)
            if not likely and not of_headers:
                continue
            shared = _crossed(self.of_paper | {f"is:{condition}": 1.0, "is_table": bool(place.sheet)}, condition)
            for where, terms in (*named.items(), ("headers", naming), ("paper", likely)):
                shared[f"rivals:{where}"] = log1p(sum(likely[term] for term in terms if term in likely))
            headed = dict.fromkeys(scope.results, 0.0)  # how surely one of its headers states the condition
            for header, features in sorted(of_headers.items(), key=lambda pair: pair[1]["likely"]):
                headed |= dict.fromkeys(scope.under[header], features["likely"])
                shared[f"best:{header[0]}"] = features["likely"]
            for header, features in of_headers.items():
                features["headed"] = fmean([headed[result] for result in scope.under[header]]) - features["likely"]
                groups = (scope, condition), (scope, condition, header[:2]), (scope, condition, header)
                for value, term, own in self._values_in(header[2], condition):
                    example = Example((shared, self._of_term(term, condition), own | features), groups)
                    yield Option(condition, value, scope.under[header], example)
            # Results whose headers may overrule a term are asked about apart from the others.
            alike = [[result for result, p in headed.items() if (p > 0.3) == is_headed] for is_headed in (False, True)]
            for term, own in self._offered(scope, condition, named, counts).items():
                for i, results in enumerate([r for r in each if r not in naming.get(term, ())] for each in alike):
                    if results and (rival := fmean([headed[result] for result in results])) < 0.85:
                        parts = (
                            shared,
                            self._of_term(term, condition),
                            own | {"headed": rival, "in:headers": term in naming},
                        )
                        groups = (scope, condition), (scope, condition, i), (term, condition)
                        yield Option(condition, term.spelling, results, Example(parts, groups))

    def _likely_headers(
        self, scope: Scope, condition: Condition, terms_of: dict[Header, list[Term]]
    ) -> dict[Header, Features]:
        """The headers of one level are mostly of one kind, so each is judged with its level."""
        levels: dict[tuple[str, int], dict[Header, tuple[float, float]]] = defaultdict(dict)
        likely = self._likely[condition]
        for header, terms in terms_of.items():
            as_term = max([likely[term] for term in terms if term in likely] or [0])
            levels[header[:2]][header] = max(self.headers[scope, header][condition], as_term * 0.7), as_term
        found = {}
        for level in levels.values():
            mean, as_terms = map(fmean, zip(*level.values(), strict=True))
            for header in (header for header, (p, _) in level.items() if p + mean > 2 * _LEAST_KIND):
                kinds = self.headers[scope, header]
                found[header] = {f"header:{name}": p for name, p in kinds.items()} | {f"axis:{header[0]}": 1.0}
                found[header] |= {"likely": max(level[header][0], mean), "header": _logit(kinds[condition])}
                found[header] |= {"level": mean, "level's terms": as_terms, "n_labels": log1p(len(level)) / 2}
        return found

    def _offered(
        self, scope: Scope, condition: Condition, named: dict[str, dict[Term, int]], counts: dict[str, Counter[Term]]
    ) -> dict[Term, Features]:
        """The terms that are named nearby, and the likeliest of the section and of the paper."""
        likely = self._likely[condition]
        nearby = [term for terms in named.values() for term in terms if term in likely or condition in term.kinds]
        offered: dict[Term, Features] = {term: {} for term in (*nearby[:_MOST_NEARBY], *[*likely][:_MOST_OF_PAPER])}
        for where, count in counts.items():
            if scores := {term: count[term] * p for term, p in likely.items() if term in count}:
                offered.setdefault(max(scores, key=scores.__getitem__), {})
            for term in offered.keys() & scores:
                offered[term] |= {
                    f"in:{where}": log1p(count[term]) / 2,
                    f"lead:{where}": scores[term] / sum(scores.values()),
                }
        # A caption that names a known model or data set overrules the set-up.
        in_title = [term for term in named["title"] if condition in term.kinds]
        if in_title and scope.place.sheet and condition in (Condition.MODEL, Condition.DATASET):
            offered = {
                term: own
                for term, own in offered.items()
                if any(each.key in term.key for each in in_title) or term in named["title"]
            }
        title, at = scope.place.texts["title"], scope.results[0].number.start
        for term, own in offered.items():
            own["alone_in_title"] = 2.0 * (in_title == [term])
            own |= _crossed(own | {f"in:{where}": 1.0 for where, terms in named.items() if term in terms}, condition)
            if (start := named["title"].get(term)) is not None:
                own |= bag(f"before {condition}", stems(title[max(0, start - 40) : start])[-3:], 1.5)
                own |= bag(f"after {condition}", stems(title[start : start + 40])[1:4])
                nearer = [t for t, other in named["title"].items() if t in likely and abs(other - at) < abs(start - at)]
                own |= {} if scope.place.sheet else {"distance": (start - at) / 100, "n_nearer": len(nearer) / 2}
        return offered

    def _terms_of(self, label: str) -> list[Term]:
        meant = self.own_name if self.own_name and is_only_ours(label) else label
        return [*filter(None, [self.glossary.term_of(meant)]), *self.glossary.terms_in(label)]

    def _near(self, place: Place) -> Counter[Term]:
        """The terms around a sentence, or around the first sentences that cite a table."""
        anchors, near = [place.index], Counter[Term]()
        if place.sheet:
            cited = re.compile(rf"T(?i:ab\w*)\.? ?{re.escape(place.sheet.table.label.rpartition(' ')[2])}\b")
            anchors = [i for i, text in self._citing if cited.search(text)][:3]
        for anchor in anchors:
            for i, sentence in enumerate(self.sentences[max(anchor - 8, 0) : anchor + 4], max(anchor - 8, 0)):
                near.update(dict.fromkeys(self.glossary.terms_in(sentence.text), 8 // (2 + abs(i - anchor)) + 1))
        return near

    def _values_in(self, label: str, condition: Condition) -> Iterator[tuple[str, Term | None, Features]]:
        """The whole header, or a part of it: "PGD (ε = 8/255)" states two conditions."""
        label, likely = without_marks(label.replace("$", "")), self._likely[condition]
        key, terms = name_key(label), self.glossary.terms_in(label)
        parts = [t for t in terms if (condition in t.kinds or t in likely) and key not in (name_key(t.spelling), t.key)]
        own = {
            "is_ours": is_only_ours(label),
            "n_parts": len(parts) / 2,
            "length": len(label) / 30,
            "n_terms": len(terms) / 3,
        }
        whole = next(iter(self._terms_of(label)), None)
        known = (
            _crossed({"is_known_header": 2.0}, condition) if whole and not parts and condition in whole.kinds else {}
        )
        yield label, whole, own | known | bag(f"label {condition}", stems(label))
        for term in parts[:3]:
            yield term.spelling, term, own | {"is_part": 1.0, "share": len(term.spelling) / len(label)}
        # "Vicuna" for the "Vicuna-7B" of the set-up.
        fuller = [t for t, p in likely.items() if p > 0.15 and len(key) > 2 and key in name_key(t.spelling)]
        for term in [term for term in fuller if condition in NAMED and name_key(term.spelling) != key][:1]:
            yield term.spelling, term, own | {"is_fuller": likely[term] / sum(map(likely.__getitem__, fuller))}

    def _of_term(self, term: Term | None, condition: Condition) -> Features:
        if term and (term, condition) not in self._of_terms:
            likely, kinds = self._likely[condition], self.terms.get(term, {})
            p, as_header = kinds.get(condition, 0.02), [each[condition] for each in self._as_header.get(term, ())]
            features = {"term": _logit(p), "lead": p / max([p, *likely.values()]), "is_known": condition in term.kinds}
            features |= {"is_own": kinds.get(Condition.OWN, 0), "as_header": fmean(as_header or [0])}
            features["share_of_uses"] = term.count * p / (sum(t.count * p for t, p in likely.items()) + 1)
            features = _crossed(features, condition) | {f"term:{name}": p for name, p in kinds.items()}
            # "ResNet" beside "ResNet-50".
            features["longer"] = max((p for t, p in likely.items() if t is not term and term.key in t.key), default=0)
            features["shorter"] = max((p for t, p in likely.items() if t is not term and t.key in term.key), default=0)
            features |= {"n_as_header": log1p(len(as_header)) / 2, f"{WORD_MARK}{term.short_key}@{condition}": 0.7}
            self._of_terms[term, condition] = features | {n: v for n, v in term.features.items() if n[0] != WORD_MARK}
        return self._of_terms.setdefault((term, condition), {})


def _crossed(features: Features, condition: Condition) -> Features:
    return features | {f"{WORD_MARK}{name}@{condition}": value for name, value in features.items()}


def _logit(probability: float) -> float:
    return log((probability + 0.01) / (1.01 - probability)) / 2
