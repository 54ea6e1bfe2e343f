"""Fits one model: a logistic regression, and boosted trees on what it leaves unexplained."""

from array import array
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np
from scipy import optimize, sparse

from ..rules.features import WORD_MARK
from ..rules.models import Array, Example, Model, neighbours, sigmoid

N_FOLDS = 3
LEAST_PAPERS = 4  # that a feature needs, so that no model holds one paper's wording
_LEAST_PAPERS_FOR_TREES = 10


@dataclass(frozen=True)
class Recipe:
    outputs: tuple[str, ...]
    penalty: float  # on the regression's squared weights
    n_trees: int = 0  # for each output
    n_leaves: int = 16
    least_in_leaf: int = 40
    # Whether the trees learn alone and are averaged with the regression, rather than correct it. With many alike
    # examples from each paper that generalises better.
    is_averaged: bool = False


class TrainingSet:
    """One model's examples, as a sparse matrix of their parts. A target is 0 to 1, or None where it is unknown."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._names: dict[str, int] = {}
        self._n_papers: Counter[int] = Counter()
        self._columns, self._values, self._starts = array("i"), array("f"), array("q", [0])
        self._members: list[list[int]] = []
        self._groups: list[tuple[Hashable, ...]] = []
        self._targets: list[list[float | None]] = []
        self._weights: list[float] = []
        self._papers: list[int] = []

    def add(self, paper: int, rows: Sequence[tuple[Example, dict[str, Any], float]]) -> None:
        """All of one paper's examples, each with its targets and weight."""
        places: dict[int, int] = {}
        names, first = self._names, len(self._columns)
        for example, targets, weight in rows:
            for part in example.parts:
                if id(part) not in places:
                    places[id(part)] = len(self._starts) - 1
                    self._columns.extend([names.setdefault(name, len(names)) for name in part])
                    self._values.extend(part.values())
                    self._starts.append(len(self._columns))
            self._members.append([places[id(part)] for part in example.parts])
            self._groups.append(tuple((paper, group) for group in example.groups))
            self._targets.append([targets.get(output) for output in self.recipe.outputs])
            self._weights.append(weight)
            self._papers.append(paper)
        self._n_papers.update(set(self._columns[first:]))

    def fit(self, seed: int) -> tuple[Model, list[Model]]:
        """The model, and for each fold of papers a stand-in whose regression has not seen them."""
        vocabulary, n_dense = self._vocabulary()
        parts = sparse.csr_array((self._values, self._columns, self._starts), (len(self._starts) - 1, len(self._names)))
        parts = parts[:, [self._names[name] for name in vocabulary]]
        members = np.array(self._members, int).reshape(len(self._members), -1 if self._members else 0)
        starts = np.arange(len(members) + 1) * members.shape[1]
        uses = sparse.csr_array(
            (np.ones(members.size, np.float32), members.ravel(), starts), (len(members), parts.shape[0])
        )
        targets = np.array(self._targets, np.float32).reshape(len(members), len(self.recipe.outputs))
        weights = np.array(self._weights, np.float32)[:, None] * ~np.isnan(targets)
        targets, fold = np.nan_to_num(targets), np.array(self._papers, int) % N_FOLDS
        # The trees must see the regression as it does on new papers. Its weights are then the mean over the folds.
        folds, logits = [], np.zeros_like(targets)
        for i in range(N_FOLDS):
            folds.append(
                _regression(uses[fold != i], parts, targets[fold != i], weights[fold != i], self.recipe.penalty)
            )
            logits[fold == i] = uses[fold == i] @ (parts @ folds[-1][:-1]) + folds[-1][-1]
        if self.recipe.is_averaged and len(members):
            weights = weights**0.7
            weights /= weights.sum(axis=0) / (weights > 0).sum(axis=0).clip(1) + 1e-9
            usual = np.log(((targets * weights).sum(axis=0) + 1) / (((1 - targets) * weights).sum(axis=0) + 1))
            logits = np.broadcast_to(usual, logits.shape)
            folds = [np.vstack([each[:-1], each[-1] + usual]) / 2 for each in folds]
        forest = _Forest(0.5 if self.recipe.is_averaged else 1)
        if self.recipe.n_trees and len(members):
            inputs: Any = sparse.hstack(
                [sparse.csr_array(neighbours(logits, self._groups)), uses @ parts[:, :n_dense]], "csr"
            )
            for output in range(targets.shape[1]):
                known = weights[:, output] > 0
                columns = targets[known, output], weights[known, output], logits[known, output]
                forest.add(output, _boosted_trees(sparse.csr_matrix(inputs[known]), *columns, self.recipe, seed))
        mean = np.mean(folds, axis=0).astype(np.float16).astype(np.float32)  # fewer digits compress better
        model = Model(
            np.array(self.recipe.outputs), np.array(vocabulary, str), np.array(n_dense), mean, *forest.arrays()
        )
        return model, [replace(model, weights=each) for each in folds]

    def _vocabulary(self) -> tuple[list[str], int]:
        counts = {name: self._n_papers[index] for name, index in self._names.items()}
        dense = {name for name, n in counts.items() if n >= _LEAST_PAPERS_FOR_TREES and not name.startswith(WORD_MARK)}
        rest = {name for name, n in counts.items() if n >= LEAST_PAPERS} - dense
        return [*sorted(dense), *sorted(rest)], len(dense)


def _regression(uses: Any, parts: Any, targets: Array, weights: Array, penalty: float) -> Array:
    shape = (parts.shape[1] + 1, targets.shape[1])
    # Frequent features have steep gradients. Scaling them down lets L-BFGS converge in few steps.
    curvature = parts.power(2).T @ (uses.T @ weights)
    scale = (np.vstack([curvature, weights.sum(axis=0)]) / 20 + penalty) ** -0.5

    def loss(flat: Array) -> tuple[float, Array]:
        coefficients = (flat.reshape(shape) * scale).astype(np.float32)
        logits = uses @ (parts @ coefficients[:-1]) + coefficients[-1]
        errors = weights * (sigmoid(logits) - targets)
        gradient = np.vstack([parts.T @ (uses.T @ errors), errors.sum(axis=0)]) + penalty * coefficients
        value = (weights * (np.logaddexp(0, logits) - targets * logits)).sum(dtype=float)
        return value + penalty / 2 * (coefficients**2).sum(dtype=float), (gradient * scale).ravel()

    options = {"maxiter": 30, "maxcor": 5}
    found = optimize.minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return (found.x.reshape(shape) * scale).astype(np.float32)


def _boosted_trees(inputs: Any, targets: Array, weights: Array, logits: Array, recipe: Recipe, seed: int) -> list[Any]:
    if len(targets) < 2 * recipe.least_in_leaf or targets.min() == targets.max():
        return []
    parameters = {"objective": "cross_entropy", "learning_rate": 0.08, "num_leaves": recipe.n_leaves, "max_depth": 6}
    parameters |= {"min_data_in_leaf": recipe.least_in_leaf, "lambda_l2": 5, "feature_fraction": 0.3, "max_bin": 31}
    parameters |= {"use_missing": False, "deterministic": True, "force_row_wise": True, "num_threads": 1}
    parameters |= {"bin_construct_sample_cnt": 20_000, "seed": seed, "verbose": -1}
    n_trees = recipe.n_trees
    if recipe.is_averaged:
        parameters |= {"extra_trees": True, "feature_fraction": 0.2, "learning_rate": 0.1, "max_depth": 9}
        n_trees = min(n_trees, 40 + int(min(targets.sum(), (1 - targets).sum())) // 50)  # a rare answer needs few
    data = lightgbm.Dataset(inputs, targets, weight=weights, init_score=logits.copy())
    return lightgbm.train(parameters, data, n_trees).dump_model()["tree_info"]


class _Forest:
    """LightGBM's trees as the arrays of a `Model`, so that reading a paper needs only NumPy."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._roots: list[tuple[int, int]] = []
        self._nodes: list[tuple[int, float, int, int]] = []

    def add(self, output: int, trees: list[Any]) -> None:
        self._roots += [(self._add_node(tree["tree_structure"]), output) for tree in trees]

    def arrays(self) -> tuple[Any, ...]:
        roots, nodes = np.array(self._roots, np.int32).reshape(-1, 2), np.array(self._nodes).reshape(-1, 4)
        return *roots.T, nodes[:, 0].astype(np.int32), nodes[:, 1].astype(np.float32), nodes[:, 2:].astype(np.int32)

    def _add_node(self, node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            self._nodes.append((0, node["leaf_value"] * self._share, len(self._nodes), len(self._nodes)))
        else:
            children = self._add_node(node["left_child"]), self._add_node(node["right_child"])
            self._nodes.append((node["split_feature"], node["threshold"], *children))
        return len(self._nodes) - 1
