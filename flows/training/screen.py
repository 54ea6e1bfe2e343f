"""Adjusts the screen to the papers of a home."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...extractors.llm.relevance import opening
from ...extractors.packing import unpack
from ...schemas.document import Document
from ...schemas.files import write_atomically
from ...schemas.home import Home
from ...schemas.vocabulary import Origin, PaperStatus
from ...sources.identity import title_key
from ...sources.screening import Screen, Weights
from ...warehouse.engine import select
from ...warehouse.locks import hold
from ...warehouse.reader import connect

_LEAST_PAPERS = 5  # of each kind, beside the starter data
_MOST_SCREENED_OUT = 5000
_N_FOLDS = 5
_CHECKED_WEIGHT = 5
_SCREENED_OUT_WEIGHT = 0.1  # only the screen has judged these, and those that it missed must be able to come back
_ON_TOPIC_WEIGHT = 3  # a lost paper costs more than a needless download
_MARGINS = {True: 3.0, False: 0.5}  # how far from the threshold a paper is to lie, so that its like follow it
_PENALTY = 0.5  # on the squared distance from the shipped weights
_LEAST_CHANGE = 0.005
_SPARE_SHARE = 0.02  # how many more of the other papers a new screen may pass

# The user's word comes first. That the rules found no attack says too little to learn from.
_PAPERS = """
WITH corrected AS (
    SELECT paper_id, bool_or(is_rejection AND scope = 'record') AS has_rejected_record
    FROM corrections WHERE status = 'applied' GROUP BY paper_id
),
file AS (
    SELECT paper_id, first(sha256 ORDER BY is_supplement, sha256) AS sha256, first(origin ORDER BY origin) AS origin,
        bool_or(extractor = 'llm') AS is_read_by_llm
    FROM extractions GROUP BY paper_id
)
SELECT title, abstract, status, sha256, origin, has_rejected_record IS NOT NULL AS is_checked,
    CASE
        WHEN paper_id IN (SELECT paper_id FROM attack_records) THEN true
        WHEN has_rejected_record OR status = 'screened_out' THEN false
        WHEN is_read_by_llm THEN role <> 'not_relevant'
    END AS is_on_topic
FROM papers LEFT JOIN file USING (paper_id) LEFT JOIN corrected USING (paper_id)
WHERE title IS NOT NULL AND is_on_topic IS NOT NULL
ORDER BY paper_id
"""


class Example(NamedTuple):
    title: str
    abstract: str | None
    is_on_topic: bool
    is_checked: bool = False
    is_starter: bool = False
    is_screened_out: bool = False


def train_screen(home: Home, also: Sequence[Home], irrelevant: Iterable[bytes], seed: int) -> dict[str, Any] | None:
    """Puts a new screen to use unless it is worse. None if there are too few papers. `irrelevant` holds parses."""
    shipped, draw = Screen(), random.Random(seed)
    present = Screen(learned=home.learned_screen())
    found = [example for each in (*also, home) for example in examples_in(each, draw)]
    for document in map(unpack, irrelevant):
        found.append(Example(document.citation.title or "", _abstract_of(document), False, is_checked=True))
    # Of two copies of a paper, the one that the user checked counts.
    found.sort(key=lambda each: (each.is_checked, not each.is_screened_out, not each.is_starter))
    examples = list({title_key(each.title) or each: each for each in found}.values())
    own = [each.is_on_topic for each in examples if not each.is_starter]
    if min(own.count(True), own.count(False)) < _LEAST_PAPERS:
        return None
    draw.shuffle(examples)
    examples.sort(key=lambda each: each.is_on_topic)  # so that each fold gets both kinds
    lessons = [_lessons(shipped, each) for each in examples]
    unseen = [False] * len(examples)
    for fold in range(_N_FOLDS):
        screen = Screen(learned=_fit(each for i, each in enumerate(lessons) if i % _N_FOLDS != fold))
        unseen[fold::_N_FOLDS] = _passes(screen, examples[fold::_N_FOLDS])
    learned = _fit(lessons)
    # The present screen may have learned these very papers, so it is compared with one that has too.
    results = {
        "shipped": _shares(examples, _passes(shipped, examples)),
        "cross_validated": _shares(examples, unseen),
        "present": _shares(examples, _passes(present, examples)),
        "new": _shares(examples, _passes(Screen(learned=learned), examples)),
    }
    is_kept = not (
        _is_worse(results["cross_validated"], results["shipped"]) or _is_worse(results["new"], results["present"])
    )
    if is_kept:
        with hold(home, "run", "train", wait_seconds=600):
            write_atomically(home.screen, learned)
    n_on_topic = sum(each.is_on_topic for each in examples)
    counts = {"n_on_topic": n_on_topic, "n_other": len(examples) - n_on_topic}
    return counts | results | {"is_kept": is_kept, "path": home.screen}


def examples_in(home: Home, draw: random.Random) -> Iterator[Example]:
    with connect(home) as db:
        papers = select(db, _PAPERS)
    out = [paper for paper in papers if paper["status"] == PaperStatus.SCREENED_OUT]
    shipped = Screen()
    for paper in draw.sample(out, min(len(out), _MOST_SCREENED_OUT)):
        # One that is on topic was dropped for its year or venue.
        if not shipped.reason_to_keep(paper["title"], paper["abstract"]):
            yield Example(paper["title"], paper["abstract"], False, is_screened_out=True)
    for paper in papers:
        if paper["status"] != PaperStatus.SCREENED_OUT:
            abstract = paper["abstract"]
            if not abstract and (parse := max(home.parsed.glob(f"*/{paper['sha256']}.json.gz"), default=None)):
                abstract = _abstract_of(unpack(parse.read_bytes()))
            is_starter = paper["origin"] == Origin.STARTER and not paper["is_checked"]
            if paper["is_on_topic"] or not is_starter:
                yield Example(paper["title"], abstract, paper["is_on_topic"], paper["is_checked"], is_starter)


def _abstract_of(document: Document) -> str:
    return " ".join(document.sentences[i].text for i in opening(document))


class _Lesson(NamedTuple):
    features: dict[str, float]
    margin: float  # by the shipped weights
    is_on_topic: bool
    weight: float


def _lessons(shipped: Screen, example: Example) -> list[_Lesson]:
    """With the abstract and without it, as services give either."""
    weight = (_CHECKED_WEIGHT if example.is_checked else 1) * (_ON_TOPIC_WEIGHT if example.is_on_topic else 1)
    weight *= _SCREENED_OUT_WEIGHT if example.is_screened_out else 1
    views = (shipped.features(example.title, abstract) for abstract in dict.fromkeys((example.abstract or None, None)))
    return [
        _Lesson(features, shipped.margin(features), example.is_on_topic, weight * share)
        for features, share in zip(views, (1, 0.5), strict=False)
    ]


def _fit(papers: Iterable[list[_Lesson]]) -> bytes:
    """The least change of the weights that puts the papers on their side of the threshold: a squared hinge loss."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    lessons, columns = [lesson for paper in papers for lesson in paper], {}
    indices = [columns.setdefault(name, len(columns)) for lesson in lessons for name in lesson.features]
    values = [value for lesson in lessons for value in lesson.features.values()]
    inputs = csr_array((values, indices, np.cumsum([0, *(len(lesson.features) for lesson in lessons)])))
    side = np.array([1 if lesson.is_on_topic else -1 for lesson in lessons])
    margin, weight, wanted = np.array([(each.margin, each.weight, _MARGINS[each.is_on_topic]) for each in lessons]).T

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        short = np.maximum(0, wanted - side * (margin + inputs @ change))
        value = weight @ short**2 + _PENALTY * change @ change
        return value, 2 * (_PENALTY * change - inputs.T @ (weight * short * side))

    changes = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    weights = {name: round(x, 3) for name, x in sorted(zip(columns, changes, strict=True)) if abs(x) >= _LEAST_CHANGE}
    return Weights(weights=weights).model_dump_json(exclude_defaults=True).encode()


def _passes(screen: Screen, examples: list[Example]) -> list[bool]:
    return [bool(screen.reason_to_keep(each.title, each.abstract)) for each in examples]


def _shares(examples: list[Example], passes: list[bool]) -> dict[str, float]:
    passed, is_on_topic = np.array(passes), np.array([each.is_on_topic for each in examples])
    return {"recall": float(passed[is_on_topic].mean()), "others_passed": float(passed[~is_on_topic].mean())}


def _is_worse(new: dict[str, float], old: dict[str, float]) -> bool:
    gain = new["recall"] - old["recall"]
    return gain < 0 or new["others_passed"] - old["others_passed"] > gain + _SPARE_SHARE
