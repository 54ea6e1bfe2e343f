"""Fits the models to a warehouse's results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log2
from statistics import median

import numpy as np
from scipy import sparse

from ....warehouse.engine import Connection
from ...mixed_model import Floats, Integers, Variance, fixed, solve
from ..question import AMOUNTS, NAMES
from .model import KINDS, RARE, TERMS, Fit, Model, centre_key, doublings, label
from .results import FITTED, POOL, count_papers, results_query
from .scale import to_scale

# A paper's results share a weight of at most this many. Its own effect then keeps it to one vote between papers.
_MOST_RESULTS = 6
# The solve is cubic in the number of effects. Beyond this, those with the fewest papers are left at 0.
_MOST_LEVELS = 1600
# Beyond this, each paper gives a sample of its results, which costs little since their weight is shared.
_MOST_ROWS = 60_000
_EFFECT, _INTERACTION, _SLOPE = Variance(0.2), Variance(0.03), Variance(0.02)
_PAPER, _RESIDUAL = Variance(0.7), Variance(1.0)
_DECIMALS = 4


@dataclass(frozen=True, slots=True)
class _Factor:
    """A column as codes into its labels. An unstated value is -1."""

    codes: Integers
    labels: list[str]


@dataclass(frozen=True, slots=True)
class _Block:
    """A term's columns of the design, with the level that each stands for."""

    design: sparse.csr_array
    levels: list[str]
    n_papers: Integers


def fit_models(db: Connection, kinds: Iterable[str] = KINDS) -> Fit:
    models, n_papers = {}, count_papers(db)
    most = max(_MOST_RESULTS, _MOST_ROWS // max(n_papers, 1))
    for kind in kinds:
        columns = KINDS[kind]
        shuffled = f"md5(concat_ws('|', {', '.join((*POOL, *columns))}))"
        table = db.execute(f"""
            FROM ({results_query(columns, FITTED)})
            QUALIFY row_number() OVER (PARTITION BY paper_id ORDER BY {shuffled}) <= {most}
            ORDER BY ALL
        """).fetchnumpy()
        results = {name: np.ma.asarray(table.pop(name)).tolist() for name in ("paper_id", *POOL, *columns, "rate")}
        if results["rate"]:
            models[kind] = _fit(results)
    return Fit(models, n_papers)


def _fit(results: dict[str, list]) -> Model:
    factors = {name: _factor(name, values) for name, values in results.items() if name not in ("rate", *AMOUNTS)}
    papers = factors["paper_id"].codes
    for name in set(NAMES) & set(factors):
        factors[name] = _without_rare(factors[name], factors["family"], papers)
    centres = dict(_centres(results))
    sizes = {amount: _sizes(amount, results, centres) for amount in AMOUNTS if amount in results}
    terms = [term for term in TERMS if set(term.split()) <= set(results)]
    blocks = _best_attested([_block(term, factors, sizes) for term in terms])
    solution = solve(
        sparse.csr_array(sparse.hstack([block for block, _ in blocks])),
        np.array([to_scale(rate) for rate in results["rate"]]),
        np.minimum(1, _MOST_RESULTS / np.bincount(papers))[papers],
        papers,
        np.repeat(np.arange(len(terms)), [len(levels) for _, levels in blocks]),
        [_prior(term) for term in terms],
        _PAPER,
        _RESIDUAL,
    )
    found = iter(np.column_stack([solution.effects, np.diag(solution.covariance)]).round(_DECIMALS).tolist())
    return Model(
        {
            term: {level: tuple(next(found)) for level in levels}
            for term, (_, levels) in zip(terms, blocks, strict=True)
        },
        dict(zip(terms, solution.term_variances.round(_DECIMALS).tolist(), strict=True)),
        centres,
        round(solution.group_variance + solution.residual_variance, _DECIMALS),
    )


def _prior(term: str) -> Variance:
    if term.endswith(AMOUNTS):
        return _SLOPE
    return _INTERACTION if len(term.split()) > 2 else _EFFECT if term else fixed(100)


def _factor(column: str, values: list) -> _Factor:
    labels: dict[str, int] = {}
    codes = {v: -1 if v is None else labels.setdefault(label(column, v), len(labels)) for v in dict.fromkeys(values)}
    return _Factor(np.array([codes[value] for value in values]), list(labels))


def _n_papers(codes: Integers, papers: Integers) -> Integers:
    """For each code from 0 up."""
    base = papers.max(initial=0) + 1
    return np.bincount(np.unique(codes * base + papers) // base)


def _without_rare(names: _Factor, families: _Factor, papers: Integers) -> _Factor:
    _, pairs = np.unique(names.codes * len(families.labels) + families.codes, return_inverse=True)
    is_rare = (_n_papers(pairs, papers)[pairs] < 2) & (names.codes >= 0)
    return _Factor(np.where(is_rare, len(names.labels), names.codes), [*names.labels, RARE])


def _amounts(amount: str, results: dict[str, list]) -> Iterator[tuple[int, str, float]]:
    for row, value in enumerate(results.get(amount, ())):
        if value is not None:
            yield row, centre_key(amount, results["family"][row], results["norm"][row]), value


def _centres(results: dict[str, list]) -> Iterator[tuple[str, float]]:
    found: dict[str, set[tuple[str, float]]] = {}
    for amount in AMOUNTS:
        for row, key, value in _amounts(amount, results):
            if value > 0:
                found.setdefault(key, set()).add((results["paper_id"][row], log2(value)))
    return ((key, round(median(value for _, value in values), _DECIMALS)) for key, values in found.items())


def _sizes(amount: str, results: dict[str, list], centres: dict[str, float]) -> Floats:
    sizes = np.zeros(len(results["rate"]))
    for row, key, value in _amounts(amount, results):
        sizes[row] = doublings(value, centres.get(key))
    return sizes


def _best_attested(blocks: list[_Block]) -> list[tuple[sparse.csr_array, list[str]]]:
    counts = np.sort(np.concatenate([block.n_papers for block in blocks]))[::-1]
    too_few = counts[_MOST_LEVELS] if len(counts) > _MOST_LEVELS else 0
    kept = [np.flatnonzero(block.n_papers > too_few) for block in blocks]
    return [(b.design[:, found], [b.levels[code] for code in found]) for b, found in zip(blocks, kept, strict=True)]


def _block(term: str, factors: dict[str, _Factor], sizes: dict[str, Floats]) -> _Block:
    columns, papers = term.split(), factors["paper_id"].codes
    values = sizes[columns.pop()] if term.endswith(AMOUNTS) else np.ones(len(papers))
    combined, is_stated = np.zeros(len(papers), np.int64), values != 0
    for column in columns:
        combined = combined * len(factors[column].labels) + factors[column].codes
        is_stated &= factors[column].codes >= 0
    rows = np.flatnonzero(is_stated)
    _, first, codes = np.unique(combined[rows], return_index=True, return_inverse=True)
    block = sparse.csr_array((values[rows], (rows, codes)), shape=(len(papers), len(first)))
    levels = ["|".join(factors[c].labels[factors[c].codes[row]] for c in columns) for row in rows[first]]
    return _Block(block, levels, _n_papers(codes, papers[rows]))
