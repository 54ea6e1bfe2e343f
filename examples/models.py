"""Models to try `attackbase measure` on. From the checkout:

python examples/models.py tumours.csv
attackbase measure examples/models.py:logistic tumours.csv --target diagnosis --system triage
"""

import csv
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def logistic() -> Pipeline:
    """Unfitted, so it is trained on a part of the data. A function may as well return a fitted model."""
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


def forest(x: np.ndarray, y: np.ndarray) -> RandomForestClassifier:
    return RandomForestClassifier(n_estimators=20, random_state=0).fit(x, y)


def network(x: np.ndarray, y: np.ndarray) -> Any:
    """Needs PyTorch."""
    import torch
    from torch import nn

    classes, indices = np.unique(y, return_inverse=True)
    inputs, targets = torch.tensor(x, dtype=torch.float32).flatten(1), torch.tensor(indices)
    width = inputs.shape[1]
    scaler = nn.BatchNorm1d(width, affine=False)
    model = nn.Sequential(nn.Flatten(), scaler, nn.Linear(width, 32), nn.ReLU(), nn.Linear(32, len(classes)))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(100):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(inputs), targets).backward()
        optimiser.step()
    return model


def write_data(path: Path) -> None:
    """The Wisconsin breast cancer data of Wolberg, Street and Mangasarian, which comes with scikit-learn."""
    data = load_breast_cancer()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*data.feature_names, "diagnosis"])
        writer.writerows([*row, data.target_names[label]] for row, label in zip(data.data, data.target, strict=True))


if __name__ == "__main__":
    write_data(Path(sys.argv[1]))
