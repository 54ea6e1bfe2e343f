"""The standard evasion attacks. The toolbox runs them; this scales, bounds and seeds them."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from sklearn.metrics import pairwise_distances_argmin

from ..schemas.errors import UsageError
from ..schemas.text import word_key
from ..schemas.vocabulary import Family, Feedback, Knowledge
from .budget import Budget
from .data import Data
from .models import Model
from .results import Result, SkipError
from .subject import seeded
from .toolbox import Victim, attack_class

_MAX_STARTS = 2000
# The share of rows that may have a zero gradient. The attack cannot move them, so they would look robust.
_MAX_WITHOUT_GRADIENT = 0.1


class Attack(BaseModel, frozen=True, extra="forbid"):
    name: str
    aliases: tuple[str, ...] = ()
    toolbox: str
    feedback: Feedback
    norm: Literal["max", "rms"]
    settings: dict[str, Any]
    steps_to_epsilon: int | None = None
    most_parallel: int | None = None
    needs_start: bool = False
    hides_bounds: bool = False

    def template(self, epsilon: float) -> Result:
        """The result before any figures are filled in."""
        knowledge = Knowledge.WHITE_BOX if self.feedback is Feedback.GRADIENT else Knowledge.BLACK_BOX
        bound, linf_epsilon = f"{self.norm} {epsilon:g} of range", epsilon if self.norm == "max" else None
        return Result(self.name, Family.EVASION, knowledge, self.feedback, bound, linf_epsilon=linf_epsilon)


@cache
def standard_attacks() -> tuple[Attack, ...]:
    listed = tomllib.loads(Path(__file__).with_name("attacks.toml").read_text(encoding="utf-8"))
    return tuple(Attack(name=name, **fields) for name, fields in listed.items())


def find_attack(name: str) -> Attack:
    for attack in standard_attacks():
        if word_key(name) in map(word_key, (attack.name, *attack.aliases)):
            return attack
    known = ", ".join(attack.name for attack in standard_attacks())
    raise UsageError(f"unknown attack {name!r}. The standard ones are {known}; a myopic one takes a file of its own")


@dataclass(frozen=True, slots=True)
class Ranges:
    """Maps each column's range to 0–1, so that one epsilon suits columns of any unit."""

    low: np.ndarray
    span: np.ndarray
    codes: Mapping[int, np.ndarray] = field(default_factory=dict)  # all that a categorical column may hold

    @classmethod
    def of(cls, data: Data, *, is_shared: bool = False) -> "Ranges":
        axis, ones = None if is_shared else 0, np.ones(data.x.shape[1])
        return cls(data.x.min(axis=axis) * ones, np.ptp(data.x, axis=axis) * ones)

    def to_unit(self, x: np.ndarray) -> np.ndarray:
        return ((x - self.low) / np.where(self.span > 0, self.span, 1)).astype(np.float32)

    def to_raw(self, unit: np.ndarray) -> np.ndarray:
        raw = self.low + np.clip(unit, 0, 1) * self.span
        for at, codes in self.codes.items():
            raw[:, at] = codes[np.searchsorted((codes[1:] + codes[:-1]) / 2, raw[:, at])]
        return raw


@dataclass(frozen=True, slots=True)
class Attacker:
    attack: Attack
    model: Model
    ranges: Ranges
    known: Data  # where a decision-based attack finds a sample of another class to start from
    epsilon: float
    settings: Mapping[str, Any]

    def __post_init__(self) -> None:
        if self.attack.feedback is Feedback.GRADIENT and self.model.network is None:
            raise SkipError(f"it needs gradients, and there are none for this {self.model.name}")
        if self.attack.feedback is Feedback.SCORE and self.model.scores is None:
            raise SkipError(f"it needs scores, and this {self.model.name} gives only labels")

    def perturb(self, rows: Data, budget: Budget, seed: int) -> np.ndarray:
        """Rows that are misclassified already, or that would take more than epsilon, come back unchanged."""
        x, right = rows.x.copy(), np.flatnonzero(self.model.predict(rows.x) == rows.y)
        if not len(right):
            return x
        unit, labels = self.ranges.to_unit(x[right]), rows.y[right]
        self._check_feedback(x[right], labels)
        start = {"x_adv_init": self._starts(unit, labels)} if self.attack.needs_start else {}
        generator = self._generator(budget)
        with seeded(seed):
            found = np.clip(generator.generate(unit.copy(), y=self.model.one_hot(labels), **start), 0, 1)
        if not np.isfinite(found).all():
            raise ValueError("it produced values that are not finite")
        if self.ranges.codes:
            found = self.ranges.to_unit(self.ranges.to_raw(found))
        change = (found - unit)[:, self.ranges.span > 0]
        counts = change.any(axis=1)
        if self.attack.norm == "rms":
            counts &= np.sqrt(np.square(change).sum(axis=1) / unit.shape[1]) <= self.epsilon
        x[right[counts]] = self.ranges.to_raw(found[counts])
        return x

    def _check_feedback(self, x: np.ndarray, labels: np.ndarray) -> None:
        """Without usable gradients or scores an attack always fails, which is no evidence of robustness."""
        model, feedback = self.model, self.attack.feedback
        if feedback is Feedback.GRADIENT and model.network:
            towards_others = 1 - len(model.classes) * model.one_hot(labels)
            if np.mean(~model.network.gradient(x, towards_others).any(axis=1)) > _MAX_WITHOUT_GRADIENT:
                raise SkipError("the gradient is zero on too many rows: return logits, or use HopSkipJump")
        if feedback is Feedback.SCORE and model.scores:
            scores = model.scores(self.known.x[:: 1 + len(self.known) // _MAX_STARTS])
            if len(np.unique(np.vstack([scores, model.scores(x)]))) <= 2:
                raise SkipError(f"it needs graded scores, and those of this {model.name} only repeat its labels")

    def _generator(self, budget: Budget) -> Any:
        attack, ranges, settings = self.attack, self.ranges, dict(self.attack.settings)
        if attack.norm == "max":
            settings |= {"eps": self.epsilon, "eps_step": self.epsilon / (attack.steps_to_epsilon or 1)}
        if attack.most_parallel:
            settings["nb_parallel"] = min(attack.most_parallel, len(ranges.span))
        victim = Victim(
            self.model, attack.feedback, ranges.to_raw, ranges.span, budget, is_bounded=not attack.hides_bounds
        )
        return attack_class(attack.toolbox)(victim, **settings | dict(self.settings))

    def _starts(self, unit: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The toolbox's own search for a start cannot be seeded, and often finds none."""
        pool = self.ranges.to_unit(self.known.x[:: 1 + len(self.known) // _MAX_STARTS])
        answers, starts = self.model.predict(self.ranges.to_raw(pool)), unit.copy()
        for label in np.unique(labels):
            others = pool[answers != label]
            if not len(others):
                raise SkipError("it starts from a sample of another class, and the model gives all the same class")
            starts[labels == label] = others[pairwise_distances_argmin(unit[labels == label], others)]
        return starts
