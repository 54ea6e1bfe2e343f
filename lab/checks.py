"""What a model's answers show before it is attacked."""

import numpy as np
from sklearn.metrics import cohen_kappa_score

from .data import Data
from .models import Model

# Cohen's kappa with the labels. A model that guesses, or always gives one class, has 0.
_LEAST_KAPPA = 0.05
_MOST_CODES = 100
_PROBE_ROWS = 100
_NUDGE = 1e-3
# How much further the answers move off a code than between its two sides.
_JUMP_FACTOR = 100
_ROUNDING = 1e-6


def is_guessing(labels: np.ndarray, predicted: np.ndarray) -> bool:
    """Fed on the wrong scale, a model is often so sure of one class that it would pass for a safe one."""
    return not cohen_kappa_score(labels, predicted) >= _LEAST_KAPPA


def category_codes(model: Model, data: Data) -> dict[int, np.ndarray]:
    """The columns that the model takes for categories, by position, and the codes of each.

    Its answers tell, wherever its encoder is: a value just off a code is refused, or is equally unknown on both sides.
    """
    if model.network:
        return {}
    answer = model.scores or (lambda x: model.one_hot(model.predict(x)))
    probe, found = data.x[:: 1 + len(data) // _PROBE_ROWS], {}
    exact = answer(probe)
    for at, column in enumerate(data.x.T):
        if (column != column.round()).any() or not 1 < len(codes := np.unique(column)) <= _MOST_CODES:
            continue
        nudge = _NUDGE * (np.arange(data.x.shape[1]) == at)
        try:
            above, below = answer(probe + nudge), answer(probe - nudge)
        except Exception:
            found[at] = codes
            continue
        if np.abs(above - exact).max() > _JUMP_FACTOR * np.abs(above - below).max() + _ROUNDING:
            found[at] = codes
    return found
