from dataclasses import replace

import numpy as np
import pytest
from attackbase.lab import Measurement, Result, Status, measure
from attackbase.lab.checks import category_codes
from attackbase.lab.data import load_data
from attackbase.lab.models import wrap
from attackbase.lab.results import Countermeasure
from attackbase.schemas.errors import AttackbaseError
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


@pytest.fixture(scope="module")
def regions():
    """The code in column 0 alone decides the class."""
    rng = np.random.default_rng(0)
    x = np.column_stack([np.tile([10, 20, 40], 30), rng.integers(9, size=90), rng.random(90)])
    return x, (x[:, 0] == 20).astype(int)


def encoding(column, unknown="error"):
    encoder = make_column_transformer((OneHotEncoder(handle_unknown=unknown), [column]), remainder="passthrough")
    return make_pipeline(encoder, LogisticRegression())


def test_a_model_fed_on_the_wrong_scale_does_not_pass_for_a_safe_one(blobs):
    x, y = blobs[0] + 10_000, blobs[1]
    unscaled = LogisticRegression().fit(StandardScaler().fit_transform(x), y)
    found = measure(unscaled, (x, y), attacks=["FGSM"], myopic={"controls": {"0": {}}})
    assert [result.status for result in found.results] == [Status.SKIPPED] * 2
    assert "no better than a guess" in found.results[0].reason


def test_scores_that_only_repeat_the_labels_give_no_rate(blobs):
    [result] = measure(DecisionTreeClassifier, blobs, attacks=["ZOO"]).results
    assert result.status is Status.SKIPPED
    assert "graded scores" in result.reason


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_vanished_gradient_gives_no_rate(blobs):
    step = MLPClassifier((1,), activation="tanh", max_iter=1).fit(*blobs)
    step.coefs_ = [np.array([[1e6], [0], [0], [0]]), np.ones((1, 1))]
    step.intercepts_ = [np.array([-1.25e6]), np.zeros(1)]
    [result] = measure(step, blobs, attacks=["PGD"]).results
    assert result.status is Status.SKIPPED
    assert "gradient is zero" in result.reason


@pytest.mark.parametrize("unknown", ["error", "ignore"])
def test_a_category_changes_only_to_another_and_at_its_full_cost(regions, unknown):
    def rate(epsilon):
        options = {"samples": 2, "repeats": 1, "toolbox_settings": {"HSJ": {"max_iter": 1}}}
        return measure(encoding(0, unknown), regions, attacks=["HSJ"], epsilon=epsilon, **options).results[0]

    # The nearest two codes are a third of the range apart, which is 0.19 as a root mean square of three columns.
    assert rate(0.18).success_rate == 0
    assert rate(1).success_rate == 1


@pytest.mark.parametrize("model", [SVC(), KNeighborsClassifier(), DecisionTreeClassifier(), encoding(0, "ignore")])
def test_counts_are_no_categories(regions, model):
    data = load_data(regions, None)
    assert list(category_codes(wrap(model.fit(*regions), data), data)) == ([0] if hasattr(model, "steps") else [])


def test_an_unfitted_pipeline_may_pick_its_columns_by_name(regions, tmp_path):
    lines = [",".join(map(str, [*row, label])) for row, label in zip(*regions, strict=True)]
    (path := tmp_path / "regions.csv").write_text("\n".join(["region,visits,share,kind", *lines]))
    found = measure(encoding("region"), path, "kind", myopic={"controls": {"region": {"change": "replace"}}}, repeats=1)
    assert found.accuracy == 1
    assert found.evidence[0].success_rate > 0.3


def test_an_imputer_keeps_the_gradients(blobs):
    def rate(*steps):
        pipeline = make_pipeline(*steps, StandardScaler(), LogisticRegression())
        return measure(pipeline, blobs, attacks=["FGSM"]).results[0].success_rate

    assert rate(SimpleImputer()) == rate() > 0


def test_an_intensity_at_which_the_detector_is_unusable_counts_as_undefended():
    weak = Result("Myopic", "evasion", "myopic", "none", "1 sd", success_rate=0.2)
    strong = replace(weak, perturbation="5 sd", success_rate=0.9)
    unusable = replace(weak, defence=Countermeasure.DETECTOR, status=Status.SKIPPED, success_rate=None)
    caught = replace(strong, defence=Countermeasure.DETECTOR, success_rate=0.0)
    evidence = Measurement("model", None, "tabular", 100, 1, [weak, strong, unusable, caught]).evidence
    assert [(result.defence, result.success_rate) for result in evidence] == [(None, 0.9), ("detector", 0.2)]


def test_decimal_commas_leave_labels_alone_and_rule_out_points(tmp_path):
    def load(income):
        (path := tmp_path / "loans.csv").write_text("income;debt;kind\n" + f"{income};0,5;yes\n9;1;no, risky\n" * 10)
        return load_data(path, "kind")

    assert load("51886").y[:2].tolist() == ["yes", "no, risky"]
    with pytest.raises(AttackbaseError, match="no thousands separators"):
        load("51.886")
