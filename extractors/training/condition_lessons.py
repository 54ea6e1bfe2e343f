"""What the stored rows teach about conditions, and about the paper's own name."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import isclose
from typing import Any

from ...schemas.names import canonical_name, is_only_ours, name_key
from ...schemas.reading import Condition
from ...schemas.rows import Row
from ...schemas.vocabulary import Defence, Norm, Role, Standing
from ..amounts import parse_epsilon, parse_norm, parse_share
from ..conditions import is_image_attack
from ..rules.candidates import Candidate
from ..rules.conditions import Setup
from ..rules.glossary import CONDITIONS, NAMED, Term
from ..rules.headers import header_examples, scopes_of
from ..rules.models import Example, Models
from ..rules.profile import Paper, Profile
from ..rules.standing import standing_examples
from ..rules.stating import asked_of
from .fitting import Recipe

_Taught = tuple[Example, dict[str, Any], float]
_COLUMNS = {**NAMED, Condition.NORM: "norm", Condition.EPSILON: "epsilon", Condition.POISON: "poison_rate"}
_MOST_IN_TEXT = 8
_IN_TEXT_WEIGHT = 0.4
_UNSTATED_WEIGHT = 0.5  # a row without a value speaks against one only weakly: the LLM leaves out much
_WORDY = 0.7  # the target for a name that says more than the row's

# The last two build on the answers of the first two.
CONDITION_RECIPES = {
    "term": Recipe((*CONDITIONS, Condition.OWN), penalty=2, n_trees=30, n_leaves=12, least_in_leaf=20),
    "header": Recipe(CONDITIONS, penalty=2, n_trees=20),
    "condition": Recipe(("yes",), penalty=6, n_trees=160, n_leaves=32),
    "standing": Recipe((*Standing, Condition.OWN), penalty=6, n_trees=50, n_leaves=16, is_averaged=True),
}


class ConditionTeacher:
    def __init__(self, paper: Paper, profile: Profile, attacks: list[Row], rows: dict[Candidate, Row]) -> None:
        self._paper, self._profile, self._attacks, self._rows = paper, profile, attacks, rows
        in_text = [result for result in rows if not result.place.sheet]
        in_tables = [result for result in rows if result.place.sheet]
        self._scopes = scopes_of([*in_tables, *in_text[:: len(in_text) // _MOST_IN_TEXT + 1]])
        self._terms = dict(self._term_examples())
        own = [term.spelling for term, (_, targets, _) in self._terms.items() if targets[Condition.OWN] == 1]
        self.own_names = tuple(own[:1])

    def examples(self) -> dict[str, list[_Taught]]:
        return {"term": list(self._terms.values()), "header": list(self._headers())}

    def later_examples(self, models: Models) -> dict[str, list[_Taught]]:
        """`models` holds `term` and `header`, as they answer for a paper that they have not seen."""
        setup, options, standings = Setup(self._paper, self._profile, self._scopes, models), [], []
        is_defended = {result: row["defence"] != Defence.NONE for result, row in self._rows.items()}
        for scope in self._scopes:
            weight = 1 if scope.place.sheet else _IN_TEXT_WEIGHT
            for condition, value, results, example in setup.options(scope, asked_of(scope, is_defended)):
                # A defence's name is used only where a number is known to be defended.
                asked = [result for result in results if condition is not Condition.DEFENCE or is_defended[result]]
                meant = setup.own_name or "" if is_only_ours(value) else value
                if rows := self._sample(asked, 8):
                    stated = sum(row[_COLUMNS[condition]] is not None for row in rows)
                    known = stated + (len(rows) - stated) * _UNSTATED_WEIGHT
                    target = sum(_fit(row, condition, meant) for row in rows) / known
                    share = known / len(rows) * (len(results) / len(scope.results)) ** 0.5
                    options.append((example, {"yes": target}, weight * share))
            pairs = list(zip(scope.results, standing_examples(setup, scope), strict=True))
            for result, example in (sample := _spread(pairs, 12)):
                row = self._rows[result]
                targets = {standing.value: row["standing"] == standing for standing in Standing if row["standing"]}
                standings.append((example, targets | {Condition.OWN: row["is_own"]}, weight / len(sample) ** 0.7))
        return {"condition": options, "standing": standings}

    def _term_examples(self) -> Iterator[tuple[Term, _Taught]]:
        rows = [row for scope in self._scopes for row in self._sample(scope.results, 40)]
        # One row stands for all that have its value.
        values: dict[Condition, list[tuple[Row, float]]] = {}
        for condition, column in _COLUMNS.items():
            counts = Counter(row[column] for row in rows if row[column] is not None)
            one_each = {row[column]: row for row in rows}
            values[condition] = [(one_each[value], count / counts.total()) for value, count in counts.items()]
        for term, example in self._paper.glossary.examples(self._profile.role).items():
            targets = {
                each.value: min(1, sum(n * _fit(row, each, term.spelling) ** 2 for row, n in values[each])) ** 0.25
                if each in NAMED or each in term.kinds
                else 0
                for each in CONDITIONS
            }
            yield term, (example, targets | {Condition.OWN: self._is_own(term, values[Condition.DEFENCE])}, 1)

    def _is_own(self, term: Term, defences: list[tuple[Row, float]]) -> float:
        if self._profile.role is Role.ATTACK:
            own = [row for row in self._attacks if row["is_own"]]
            return max((_fit(row, Condition.METHOD, term.spelling) for row in own), default=0)
        is_in_front = "used_in:TITLE" in term.features or "used_in:ABSTRACT" in term.features
        return is_in_front and any(_fit(row, Condition.DEFENCE, term.spelling) == 1 for row, _ in defences)

    def _headers(self) -> Iterator[_Taught]:
        for (scope, header), example in header_examples(self._scopes, self._profile).items():
            rows, label = self._sample(scope.under[header], 3), header[2]
            values = [label, *(term.spelling for term in self._paper.glossary.terms_in(label))]
            targets = {
                each.value: sum(any(_fit(row, each, value) for value in values) for row in rows) / len(rows)
                for each in CONDITIONS
            }
            if is_only_ours(label):
                targets[Condition.METHOD if self._profile.role is Role.ATTACK else Condition.DEFENCE] = 1
            yield example, targets, min(1, 3 / len(scope.under) ** 0.5)

    def _sample(self, results: list[Candidate], most: int) -> list[Row]:
        return [self._rows[result] for result in _spread(results, most)]


def _spread(items: list[Any], most: int) -> list[Any]:
    """By the golden ratio, since even steps through a table may stay in one column."""
    return items if len(items) <= most else [items[int(i * 0.618 % 1 * len(items))] for i in range(1, most + 1)]


def _fit(row: Row, condition: Condition, value: str) -> float:
    """1 where stating this value would give the row's condition."""
    if (stored := row[column := _COLUMNS[condition]]) is None:
        return 0
    if kind := NAMED.get(condition):
        return _fit_of_name(kind, value, row["family"], stored, row[f"{column}_printed"] or stored)
    if condition is Condition.NORM:
        return parse_norm(value) == stored
    norm, is_image = row["norm"] and Norm(row["norm"]), is_image_attack(row)
    amount = parse_share(value) if condition is Condition.POISON else parse_epsilon(value, norm, is_image=is_image)
    return amount is not None and isclose(stored, amount, rel_tol=0.02)


@lru_cache(maxsize=16384)
def _fit_of_name(kind: Any, value: str, family: str, *stored: str) -> float:
    ours = {_stem(value), _stem(canonical_name(kind, value, family))}
    theirs = set(map(_stem, stored)) - {""}
    return 1 if ours & theirs else _WORDY * any(len(name) > 2 and name in each for name in theirs for each in ours)


def _stem(name: str) -> str:
    return name_key(name).removesuffix("s").removesuffix("attack").removesuffix("dataset")
