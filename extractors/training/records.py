"""Teaches the models of the whole paper from its stored records."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product
from typing import Any

import numpy as np
from scipy import sparse

from ...schemas.reading import Attack
from ...schemas.rows import Row
from ...schemas.vocabulary import Application, Domain, Family, Knowledge, Mode, Role
from ..rules.models import Array, Model, sigmoid
from ..rules.overview import GROUPS, Overview
from ..rules.profile import Paper
from ..rules.second_opinion import SecondOpinion
from .fitting import LEAST_PAPERS, Recipe, TrainingSet

_KINDS = {"family": Family, "domain": Domain}
_SIDES = ("open", "closed")
_GUESSED = (
    *("relevant", "defence", "physical", *_SIDES, *map("@".join, product(_SIDES, sorted({*GROUPS.values()})))),
    *(f"{field}={value}" for field, kind in (_KINDS | {"application": Application}).items() for value in kind),
)
RECORD_RECIPES = {
    "guess": Recipe(_GUESSED, penalty=1),
    "role": Recipe(("relevant", "defence"), penalty=10, n_trees=30, n_leaves=4, least_in_leaf=10),
    "family": Recipe(("yes",), penalty=1),
    "domain": Recipe(("yes",), penalty=1),
    "setting": Recipe((*_SIDES, "gray", *Mode), penalty=20, n_trees=40, n_leaves=4, least_in_leaf=10),
    "second_family": Recipe(("yes",), penalty=1, n_trees=60, n_leaves=8, least_in_leaf=10),
    "second_domain": Recipe(("yes",), penalty=1, n_trees=60, n_leaves=8, least_in_leaf=10),
    "second_setting": Recipe((*_SIDES, "gray", *Mode), penalty=10, n_trees=50, n_leaves=4, least_in_leaf=10),
}
_RARE = 0.07  # a family or domain with a smaller share of the papers is weighted up to it, or it would be missed
_STEP = 2**-7  # of a stored weight: fewer digits compress better


class RecordCourse:
    def __init__(self) -> None:
        self._sets = {task: TrainingSet(recipe) for task, recipe in RECORD_RECIPES.items()}
        self._names: dict[str, int] = {}
        self._features: list[tuple[Any, Array]] = []
        self._papers: list[tuple[Overview, list[Attack], dict[str, Any]]] = []

    def add(self, paper: Paper, role: Role, rows: Sequence[Row]) -> None:
        """`rows` are the paper's stored attacks and measurements."""
        overview = Overview(paper.evidence, paper.sheets)
        [features] = overview.guess_example(paper.evidence).parts
        columns = np.array([self._names.setdefault(name, len(self._names)) for name in features], np.int32)
        self._features.append((columns, np.fromiter(features.values(), np.float32)))
        records = dict.fromkeys((row["family"], row["knowledge"], row["domain"], row["mode"]) for row in rows)
        attacks = [Attack(family=f, knowledge=k, domain=d, mode=m) for f, k, d, m in records]
        targets, second, i = _targets(role, attacks, rows), SecondOpinion(paper.evidence, overview), len(self._papers)
        self._papers.append((overview, attacks, targets))
        for field, kind in _KINDS.items() if attacks else ():
            options = second.options(kind).items()
            self._sets[f"second_{field}"].add(i, [(e, {"yes": targets[f"{field}={v}"]}, 1) for v, e in options])
        families = dict.fromkeys(attack.family for attack in attacks)
        self._sets["second_setting"].add(i, [(second.setting_example(f), setting_of(f, attacks), 1) for f in families])

    def finish(self, seed: int) -> dict[str, Model]:
        sets, (vocabulary, weights, logits) = self._sets, self._ridge()
        n_papers = Counter(name for *_, targets in self._papers for name in targets if targets[name])
        boost = {name: max(1, _RARE * len(self._papers) / (n + 1)) for name, n in n_papers.items()}
        for i, (overview, attacks, targets) in enumerate(self._papers):
            guess = dict(zip(_GUESSED, sigmoid(logits[i]).tolist(), strict=True))
            sets["role"].add(i, [(overview.role_example(guess), targets, 1 if attacks else 2)])
            for field, kind in _KINDS.items() if attacks else ():
                named = ((f"{field}={value}", example) for value, example in overview.options(kind, guess).items())
                sets[field].add(i, [(e, {"yes": targets[n]}, boost[n] if targets[n] else 1) for n, e in named])
            families = dict.fromkeys(attack.family for attack in attacks)
            sets["setting"].add(i, [(overview.setting_example(f, guess), setting_of(f, attacks), 1) for f in families])
        models = {task: training_set.fit(seed)[0] for task, training_set in sets.items()}
        return models | {"guess": replace(models["guess"], vocabulary=vocabulary, weights=weights)}

    def _ridge(self) -> tuple[Any, Array, Array]:
        """Ridge regression, since it also gives exactly what it would say of each paper had it not seen that one."""
        columns, values = zip(*self._features, strict=True)
        matrix = sparse.csr_array((np.hstack(values), np.hstack(columns), np.cumsum([0, *map(len, values)])))
        n_papers = np.bincount(matrix.indices, minlength=len(self._names))
        vocabulary = sorted(compress(self._names, n_papers >= LEAST_PAPERS))  # no paper's order of words survives
        matrix = sparse.hstack(
            [matrix[:, [self._names[name] for name in vocabulary]], np.ones((len(values), 1))], "csr"
        )
        kernel = (matrix @ matrix.T).toarray()
        targets = np.array([[known.get(name) for name in _GUESSED] for *_, known in self._papers], float)
        duals, logits = np.zeros_like(targets), np.zeros_like(targets)
        for known in np.unique(~np.isnan(targets), axis=1).T:  # outputs that the same papers teach are solved together
            outputs = (np.isnan(targets) != known[:, None]).all(axis=0)
            inverse = np.linalg.inv(kernel[known][:, known] + RECORD_RECIPES["guess"].penalty * np.eye(known.sum()))
            taught = np.ix_(known, outputs)
            wanted = 4 * targets[taught] - 2  # the sigmoid's slope is a quarter
            duals[taught] = inverse @ wanted
            logits[:, outputs] = kernel @ duals[:, outputs]
            logits[taught] = wanted - duals[taught] / inverse.diagonal()[:, None]
        weights = (np.round(matrix.T @ duals / _STEP) * _STEP + 0).astype(np.float32)
        return np.array(vocabulary, str), weights, logits


def _targets(role: Role, attacks: list[Attack], rows: Sequence[Row]) -> dict[str, Any]:
    targets: dict[str, Any] = {"relevant": role is not Role.NOT_RELEVANT}
    if attacks:
        targets |= {"defence": role is Role.DEFENCE, "physical": any(a.mode is Mode.PHYSICAL for a in attacks)}
    for field, kind in (_KINDS | {"application": Application}).items():
        if stored := {row[field] for row in rows} - {None}:
            targets |= {f"{field}={value}": value in stored for value in kind}
    for attack, side in product(attacks, _SIDES):
        for name in (side, f"{side}@{GROUPS[attack.family]}") if attack.knowledge is not Knowledge.UNSTATED else ():
            targets[name] = targets.get(name) or setting_of(attack.family, attacks)[side]
    return targets


def setting_of(family: Family, attacks: Sequence[Attack]) -> dict[str, Any]:
    """Which kinds of knowledge and which modes the family's attacks have."""
    attacks = [attack for attack in attacks if attack.family is family]
    targets: dict[str, Any] = {mode: any(attack.mode is mode for attack in attacks) for mode in Mode}
    if known := {attack.knowledge for attack in attacks} - {Knowledge.UNSTATED}:
        closed = known - {Knowledge.WHITE_BOX}
        targets |= {"open": Knowledge.WHITE_BOX in known, "closed": bool(closed)}
        targets["gray"] = closed == {Knowledge.GRAY_BOX} if closed else None
    return targets
