from collections import Counter
from math import log

import numpy as np
import pytest
from attackbase.lab import Status, measure
from attackbase.lab.budget import Budget
from attackbase.lab.data import load_data
from attackbase.lab.models import wrap
from attackbase.lab.reducts import Coder, ReductSearch
from attackbase.lab.surrogate import ATTRIBUTES, Surrogate
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.tree import DecisionTreeClassifier


def conditional_entropy(codes, decisions, columns):
    keys = [tuple(row) for row in codes[columns].T]
    blocks, pairs = Counter(keys), Counter(zip(keys, decisions, strict=True))
    return -sum(n * log(n / blocks[key]) for (key, _), n in pairs.items()) / len(keys)


@given(st.integers(0, 999), st.integers(1, 8), st.integers(1, 4), st.sampled_from([0, 0.05, 0.4]))
def test_a_reduct_keeps_the_information_and_has_no_spare_column(seed, n_columns, n_classes, epsilon):
    rng = np.random.default_rng(seed)
    x = rng.integers(4, size=(40, n_columns)).astype(float)
    decisions = (x[:, :2].sum(axis=1).astype(int) + (rng.random(40) < 0.1)) % n_classes
    coder = Coder(x, n_classes, rng)
    codes = coder(x)
    reduct = ReductSearch(codes, decisions, coder.class_bits, epsilon).draw(rng)
    most, least = (conditional_entropy(codes, decisions, columns) for columns in ([], list(range(n_columns))))
    allowed = least + epsilon * (most - least) + 1e-9
    assert conditional_entropy(codes, decisions, reduct) <= allowed
    assert all(conditional_entropy(codes, decisions, sorted({*reduct} - {spare})) > allowed for spare in reduct)


def test_the_eight_attributes_of_a_row_that_was_moved_to_the_other_class():
    # The only reduct is the one column. Where it is 1 the model says 1, and 8 of 10 labels agree.
    x, y = np.repeat([[0.0], [1.0]], 10, axis=0), np.array([0] * 8 + [1] * 10 + [0] * 2)
    data = load_data((x, y), None)
    surrogate = Surrogate(
        wrap(DecisionTreeClassifier().fit(x, y), data), data, np.random.default_rng(0), 5, Budget(99, 1)
    )
    [found] = surrogate.diagnose(np.array([[1.0]]), np.array([0]))
    diversities = [log(2) / -(log(share) + log(1 - share)) * 2 for share in (0.797, 0.995)]
    assert dict(zip(ATTRIBUTES, found, strict=True)) == pytest.approx(
        dict(zip(ATTRIBUTES, [0.5, 0, 0, 0.8, 0.2, 0.2, *diversities], strict=True)), abs=1e-5
    )
    assert surrogate.kappa(x) == 1


def test_the_defended_rate_is_the_rate_times_the_misses(blobs):
    options = {"attacks": ["FGSM"], "detector": True, "reducts": 30, "epsilon": 0.12}
    attack, detector = measure(LinearDiscriminantAnalysis, blobs, **options).results
    assert 0 < detector.miss_rate < 0.2 < attack.success_rate
    assert detector.success_rate == pytest.approx(attack.success_rate * detector.miss_rate)


@pytest.mark.parametrize(
    ("options", "reason"), [({"epsilon": 1e-6}, "of clean batches"), ({"samples": 5}, "50 different attacked rows")]
)
def test_a_detector_that_guesses_or_has_too_few_rows_gives_no_rate(blobs, options, reason):
    found = measure(LinearDiscriminantAnalysis, blobs, attacks=["FGSM"], detector=True, reducts=10, **options)
    detector = found.results[1]
    assert (detector.status, detector.success_rate) == (Status.SKIPPED, None)
    assert reason in detector.reason
