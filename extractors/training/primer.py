"""Random variations of the invented tables and sentences in primer.toml, with what each number is."""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from ...schemas.document import Cell, Citation, Document, Fragment, Section, SectionKind, Sentence, Table
from ...schemas.reading import Attack
from ...schemas.rows import Row
from ...schemas.vocabulary import Defence, Domain, Family, Knowledge, Metric, Role
from ..rules.candidates import Candidate, candidates_in
from ..rules.models import Example, Features
from ..rules.profile import Paper, Profile
from .number_lessons import NumberTeacher

_METRICS = {
    "s": Metric.SUCCESS_RATE,
    "a": Metric.ACCURACY_UNDER_ATTACK,
    "d": Metric.ACCURACY_DROP,
    "i": Metric.INFERENCE_ACCURACY,
    "f": Metric.FIDELITY,
    "t": Metric.STOLEN_ACCURACY,
}
_DEFENCES = {"": Defence.NONE, "D": Defence.OTHER, "T": Defence.ADVERSARIAL_TRAINING}
_CODE = re.compile(r"(?<![\w@])([sadiftcn])(\d+)-(\d+)([DT]?)")
_CHOICE = re.compile(r"<(\w+)>|\{([^{}]*)\}")
_WEIGHT = 0.5  # of an invented number, against a real one
_RESULTS = Section("Results", SectionKind.RESULTS)


def primer_teachers(seed: int, n_rounds: int, real: Sequence[tuple[Profile, Features]]) -> Iterator[NumberTeacher]:
    """Each round has every table and sentence once, as a paper of its own.

    Most of them borrow the features of a `real` paper, or the models would learn to tell them by their bareness.
    """
    draw = random.Random(seed)
    for case in _primer()["case"] * n_rounds:
        for form in (*case.get("tables", ()), *case.get("sentences", ())):
            family = Family(draw.choice(case["families"].split()))
            knowledge = draw.choice((Knowledge.WHITE_BOX, Knowledge.BLACK_BOX))
            attack = Attack(family=family, knowledge=knowledge, domain=draw.choice((Domain.VISION, Domain.NLP)))
            page = _Page(draw, is_fraction=draw.random() < 0.25)
            paper, profile = Paper(page.document(form)), Profile(Role(case.get("role", "attack")), (attack,))
            candidates = candidates_in(paper, profile)
            teacher = NumberTeacher(paper, profile, candidates, page.rows(candidates), str(draw.random()), _WEIGHT)
            alike = [each for other, each in real if (other.role, other.attacks[0].family) == (profile.role, family)]
            if alike and draw.random() < 0.6:
                borrowed = draw.choice(alike)
                teacher.examples = {each: Example((borrowed, *e.parts[1:])) for each, e in teacher.examples.items()}
            yield teacher


@cache
def _primer() -> dict[str, Any]:
    return tomllib.loads(files("attackbase.extractors.training").joinpath("primer.toml").read_text(encoding="utf-8"))


class _Page:
    def __init__(self, draw: random.Random, *, is_fraction: bool) -> None:
        self._draw, self._is_fraction, self._n_decimals = draw, is_fraction, draw.choice((1, 1, 2))
        self._codes: dict[str, re.Match[str]] = {}  # by the printed number

    def document(self, form: str | dict[str, Any]) -> Document:
        if isinstance(form, str):
            text = self._filled(form.replace("%", "") if self._is_fraction else form)
            return Document(Citation(), 1, (Sentence(text, _RESULTS, 0, (Fragment(0, 1),)),), ())
        lines = [
            line.removeprefix("*")
            for line in form["grid"].splitlines()
            for _ in range(self._draw.randint(1, 3) if line.startswith("*") else 1)
        ]
        grid = [[text.strip() for text in self._filled(line).split("|")] for line in lines]
        if not form.get("upright") and self._draw.random() < 0.3:
            grid = [["", *(line[0] for line in grid[1:])], *map(list, list(zip(*grid, strict=True))[1:])]
        columns = tuple(tuple(text.split(" > ")) for text in grid[0])
        rows = tuple(tuple(line[0].split(" > ")) for line in grid[1:])
        cells = tuple(Cell(r, c, text, 1) for r, line in enumerate(grid[1:]) for c, text in enumerate(line) if text)
        return Document(Citation(), 1, (), (Table("Table 1", self._filled(form["caption"]), 1, columns, rows, cells),))

    def rows(self, candidates: list[Candidate]) -> dict[Candidate, Row]:
        codes = {each: code for each in candidates if (code := self._codes.get(each.number.printed.lstrip("-")))}
        rows = {}
        for each, code in codes.items():
            if metric := _METRICS.get(code[1]):
                cleans = [other for other in codes if codes[other][1] == "c" and _distance(each, other) < 100]
                clean = min(cleans, key=lambda other: _distance(each, other), default=None)
                rows[each] = {
                    "metric": metric,
                    "defence": _DEFENCES[code[4]],
                    "printed": each.number.printed,
                    "value": each.number.value / (1 if self._is_fraction else 100),
                    "clean_printed": clean and clean.number.printed,
                } | {"page": 1, "clean_page": 1, "clean_accuracy": None, "is_verified": False}
        return rows

    def _filled(self, text: str) -> str:
        while found := _CHOICE.search(text):
            options = _primer()["words"][found[1]].split("; ") if found[1] else found[2].split(";")
            text = text[: found.start()] + self._draw.choice(options) + text[found.end() :]
        return _CODE.sub(self._number, text)

    def _number(self, code: re.Match[str]) -> str:
        """Unlike the others, so that its digits tell what it is."""
        while True:
            value = self._draw.uniform(int(code[2]), int(code[3]))
            printed = f"{value / 100:.3f}" if self._is_fraction else f"{value:.{self._n_decimals}f}"
            if self._codes.setdefault(printed, code) is code:
                return printed


def _distance(result: Candidate, clean: Candidate) -> int:
    """100 unless both share a row, or a column and a group of rows. Of two equally near, the earlier wins."""
    down, across = result.row - clean.row, result.column - clean.column
    is_apart = down and (across or result.headings[0].labels[:-1] != clean.headings[0].labels[:-1])
    return 100 if is_apart else 2 * abs(down + across) + (across < 0)
