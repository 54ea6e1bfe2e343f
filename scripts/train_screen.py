"""Writes the screen's shipped weights, and prints its cross-validated recall.

    python -P scripts/train_screen.py PAPERS.csv

The file has `title`, `abstract`, `label` (1 for a paper on topic), `weight`, and `sets_threshold` (1 for the papers
of some whole conference years).
"""

import csv
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from attackbase.sources.screening import WEIGHTS, Screen, Weights
from scipy.sparse import vstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

# Of the papers that set the threshold. The phrases alone pass 0.23 of those of 2022 and 2024.
SHARES_PASSED = {"least": 0.23, "least_by_title": 0.20}
LEAST_PAPERS = 6  # that use a word
LEAST_WEIGHT = 0.02
N_FOLDS = 5
# Services give a whole abstract, its first lines or none. Each view is the characters kept, and its weight.
VIEWS = ((None, 1.0), (0, 0.5), (200, 0.2))


def main(path: str) -> None:
    with Path(path).open(encoding="utf-8", newline="") as file:
        papers = list(csv.DictReader(file))
    screen = Screen()
    is_on_topic, sets_threshold = (np.array([p[name] == "1" for p in papers]) for name in ("label", "sets_threshold"))
    has_abstract = np.array([bool(paper["abstract"]) for paper in papers])
    weight = np.array([float(paper["weight"]) for paper in papers])
    views = [[screen.features(paper["title"], paper["abstract"][:end]) for paper in papers] for end, _ in VIEWS]
    counts = Counter(name for features in views[0] for name in features)
    vectorizer = DictVectorizer().fit([{name: 1 for name, n in counts.items() if n >= LEAST_PAPERS}])
    inputs = [vectorizer.transform(view) for view in views]
    stacked = vstack(inputs, format="csr")

    def fit(chosen: np.ndarray) -> LogisticRegression:
        weights = np.concatenate([share * weight * chosen * (has_abstract | (end == 0)) for end, share in VIEWS])
        model = LogisticRegression(C=0.2, solver="liblinear", dual=True, tol=0.1, intercept_scaling=3, random_state=0)
        return model.fit(stacked, np.tile(is_on_topic, len(VIEWS)), weights)

    fold = np.array([zlib.crc32(paper["title"].lower()[:25].encode()) % N_FOLDS for paper in papers])
    logits = np.zeros((2, len(papers)))
    for i in range(N_FOLDS):
        model = fit(fold != i)
        logits[:, fold == i] = [model.decision_function(each[fold == i]) for each in inputs[:2]]
    least = {}
    for name, (end, _), each in zip(SHARES_PASSED, VIEWS, logits, strict=False):
        chosen = [paper for paper in papers if paper["sets_threshold"] == "1"]
        verdicts = [screen.verdict_by_rule(paper["title"], paper["abstract"][:end]) for paper in chosen]
        scores = each[sets_threshold] + [{True: 100, None: 0, False: -100}[verdict] for verdict in verdicts]
        least[name] = round(np.quantile(scores, 1 - SHARES_PASSED[name]), 2)
        print(f"{name} = {least[name]}: recall {(scores >= least[name])[is_on_topic[sets_threshold]].mean():.3f}")

    model = fit(np.ones(len(papers)))
    pairs = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    weights = {name: round(value, 2) for name, value in pairs if abs(value) > LEAST_WEIGHT}
    content = Weights(weights=weights, intercept=round(model.intercept_[0], 2), **least)
    WEIGHTS.write_text(content.model_dump_json() + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
