"""The four gradient attacks on MNIST at EVAISION's settings.

Usage: python -P benchmarks/lab_mnist.py FOLDER, which holds MNIST's two t10k files.

Differences from the paper: the networks learn from 8,000 images of the test set rather than from the training set, and
are not its five; 300 of the other images are attacked; those misclassified already are left alone.
"""

import gzip
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from attackbase.lab import measure
from sklearn.neural_network import MLPClassifier

N_TRAINING = 8000
# Epsilon (1 is no bound), the toolbox's settings, and the least and most points that the paper's models lost.
PAPER = {
    "FGSM": (0.2, {}, "4-84"),
    "PGD": (0.1, {"eps_step": 0.001, "max_iter": 40}, "1-86"),
    # The paper's steps add up to 0.04, so they never reach its epsilon. These are the steps of `measure`.
    "PGD with default steps": (0.1, {}, "not given"),
    "DeepFool": (1, {"epsilon": 1e-6, "max_iter": 100, "nb_grads": 10}, "72-96"),
    "C&W": (1, {"confidence": 0.1, "max_iter": 10}, "2-86"),
}


def perceptron(x: np.ndarray, y: np.ndarray) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return MLPClassifier((64,), max_iter=20, random_state=0).fit(x, y)


def convolutional(x: np.ndarray, y: np.ndarray) -> Any:
    import torch
    from torch import nn

    torch.manual_seed(0)
    layers = [nn.Conv2d(1, 8, 5, stride=2), nn.ReLU(), nn.Conv2d(8, 16, 3, stride=2), nn.ReLU()]
    model = nn.Sequential(nn.Unflatten(1, (1, 28, 28)), *layers, nn.Flatten(), nn.Linear(400, 10))
    inputs, targets = torch.tensor(x, dtype=torch.float32), torch.tensor(y, dtype=torch.long)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(5):
        for batch in torch.randperm(len(y)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(inputs[batch]), targets[batch]).backward()
            optimiser.step()
    return model


def main(folder: Path) -> None:
    def read(name: str, offset: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=offset)

    x, y = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 784) / 255, read("t10k-labels-idx1-ubyte.gz", 8)
    print("model\tattack\taccuracy\tunder attack\tpoints lost\tin the paper\tF1 lost\tconfidence lost")
    for train in (perceptron, convolutional) if find_spec("torch") else (perceptron,):
        model, held_out = train(x[:N_TRAINING], y[:N_TRAINING]), (x[N_TRAINING:], y[N_TRAINING:])
        for label, (epsilon, settings, paper) in PAPER.items():
            attack = label.split()[0]
            options = {"epsilon": epsilon, "toolbox_settings": {attack: settings}, "samples": 100, "repeats": 3}
            [result] = measure(model, held_out, attacks=[attack], data_type="image", **options).results
            before, after = result.before, result.after
            assert before and after, result.reason
            lost = [getattr(before, name) - getattr(after, name) for name in ("accuracy", "f1", "mean_confidence")]
            figures = [f"{100 * share:.0f}" for share in (before.accuracy, after.accuracy, *lost)]
            print(train.__name__, label, *figures[:3], paper, *figures[3:], sep="\t", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
