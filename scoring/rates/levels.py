"""The order in which a question's traits are given up, and what each level weighs."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Ladder:
    steps: Sequence[Sequence[str]]
    weights: Sequence[float]
    enough_papers: int

    def levels(self, asked: Iterable[str]) -> list[tuple[str, ...]]:
        """The traits that must still match at each level, from the exact match on. No two levels are alike."""
        levels = [tuple(asked)]
        for step in self.steps:
            levels.append(tuple(trait for trait in levels[-1] if trait not in step))
        return list(dict.fromkeys(levels))


@cache
def default_ladder() -> Ladder:
    return Ladder(**tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")))
