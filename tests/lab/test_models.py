import sys
from pathlib import Path

import numpy as np
import polars
import pytest
from attackbase.lab import measure
from attackbase.lab.data import load_data
from attackbase.lab.models import wrap
from attackbase.schemas.errors import AttackbaseError
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "models.py"


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("activation", [None, "relu", "tanh", "logistic"])
def test_logits_and_gradients_are_those_of_the_pipeline(blobs, activation, n_classes):
    x, y = blobs[0], np.arange(400) % n_classes
    last = (
        MLPClassifier((5, 4), activation=activation, max_iter=3, random_state=0) if activation else LogisticRegression()
    )
    pipeline = make_pipeline(StandardScaler(), PCA(3), last).fit(x, y)
    network = wrap(pipeline, load_data((x, y), None)).network
    assert softmax(network.logits(x), axis=1) == pytest.approx(pipeline.predict_proba(x))
    rows, weights = x[:5], np.random.default_rng(0).normal(size=(5, n_classes))
    slopes = [((network.logits(rows + h) - network.logits(rows - h)) * weights).sum(1) / 2e-6 for h in np.eye(4) * 1e-6]
    assert network.gradient(rows, weights) == pytest.approx(np.transpose(slopes), abs=1e-6)


def test_a_step_that_is_not_affine_leaves_no_gradients(blobs):
    pipeline = make_pipeline(QuantileTransformer(n_quantiles=10), LogisticRegression()).fit(*blobs)
    assert wrap(pipeline, load_data(blobs, None)).network is None


def test_a_model_fitted_on_a_frame_gets_its_columns_by_name(table):
    frame = polars.read_csv(table)
    features = frame.select("day", "bytes", "links")
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, frame["kind"].str.to_uppercase())
    data = load_data(table, "kind")
    model = wrap(pipeline, data)
    assert model.predict(data.x).tolist() == [label.lower() for label in pipeline.predict(features)]
    assert (model.network.gradient(data.x[:1], np.eye(2)[1:]) != 0).tolist() == [[True, True, False, True]]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("model.pkl", "not MODULE:FUNCTION"),
        ("no_such_module:load", "No module named 'no_such_module'"),
        (f"{EXAMPLES}:missing", "has no function 'missing'"),
        ("elsewhere/json.py:loads", "missing, or hidden"),
        (lambda: None, "returned NoneType"),
        (lambda: 1 / 0, "function failed: ZeroDivisionError"),
        (lambda: sys.exit(0), "function failed: SystemExit"),
        (lambda path: None, "must take nothing, or the training data"),
        (LinearRegression, "is a regressor"),
        (lambda x, y: LogisticRegression().fit(x[:, :1], y), "has 4 features"),
        (lambda x, y: LogisticRegression().fit(x, y + 1), "has the labels 0, but the model knows 1, 2"),
    ],
)
def test_a_wrong_function_gets_its_cause(blobs, function, message, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(AttackbaseError, match=message):
        measure(function, blobs)


@pytest.mark.parametrize("head", ["logits", "probabilities", "one logit", "one probability"])
def test_a_torch_network_is_attacked_like_its_twin(blobs, head):
    torch = pytest.importorskip("torch")
    x, y = blobs[0] / blobs[0].std(axis=0), blobs[1]
    twin = LogisticRegression().fit(x, y)
    rows = np.array([[1]] if head.startswith("one") else [[0], [1]])
    linear = torch.nn.Linear(4, len(rows))
    linear.load_state_dict({"weight": torch.tensor(rows * twin.coef_), "bias": torch.tensor(rows @ twin.intercept_)})
    last = {"probabilities": torch.nn.Softmax(1), "one probability": torch.nn.Sigmoid()}.get(head, torch.nn.Identity())
    network = torch.nn.Sequential(torch.nn.Flatten(), linear, last)
    options = {"attacks": ["FGSM", "DeepFool"], "data_type": "tabular"}
    ours = measure(lambda: network, (x.reshape(-1, 2, 2), y), **options).results
    for result, expected in zip(ours, measure(twin, (x, y), **options).results, strict=True):
        assert result.success_rate == pytest.approx(expected.success_rate, abs=0.02)
        assert result.before.mean_confidence == pytest.approx(expected.before.mean_confidence, abs=1e-4)
