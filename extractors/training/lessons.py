"""One paper's stored rows, as examples with targets for each model."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from ...schemas.document import Document
from ...schemas.reading import Attack
from ...schemas.rows import Row
from ...schemas.vocabulary import Role
from ..rules.candidates import Candidate, candidates_in
from ..rules.models import Example
from ..rules.profile import Paper, Profile
from .condition_lessons import ConditionTeacher
from .number_lessons import RECORD, NumberTeacher


@dataclass(frozen=True)
class Lesson:
    """What a warehouse says of one file."""

    sha256: str
    packed_document: bytes
    role: Role
    attacks: list[Row] = field(default_factory=list)
    measurements: list[Row] = field(default_factory=list)
    rejections: list[Row] = field(default_factory=list)  # the numbers that the user took out
    is_whole: bool = True  # False for a file that the LLM has not read: only what the user checked is known

    @property
    def is_held_out(self) -> bool:
        """By the file's hash alone, so that no model, the shipped one included, is tested on what it learned."""
        return self.is_whole and int(self.sha256[:8], 16) % 8 == 0


def address(row: Row) -> tuple[Any, ...]:
    """Finds a number again in another parse."""
    box = row["box"] and tuple(round(edge, 1) for edge in row["box"])
    return row["page"], row["printed"].split("/")[0].split()[0], box or (row["row_label"], row["column_label"])


def address_of(candidate: Candidate, document: Document) -> tuple[Any, ...]:
    labels, spot = {"row_label": None, "column_label": None}, candidate.spot_in(document)
    if sheet := candidate.place.sheet:
        paths = sheet.table.row_paths[candidate.row], sheet.table.column_paths[candidate.column]
        labels = {name: " / ".join(path) or None for name, path in zip(labels, paths, strict=True)}
    return address(labels | {"page": spot.page, "box": spot.box, "printed": candidate.number.printed})


class Teacher:
    """Finds a lesson's rows among the paper's candidates, for the teachers of numbers and of conditions."""

    def __init__(self, lesson: Lesson, paper: Paper, seed: int) -> None:
        counts = Counter(tuple(row[name] for name in RECORD) for row in (*lesson.measurements, *lesson.attacks))
        attacks = tuple(Attack.model_validate(dict(zip(RECORD, key, strict=True))) for key, _ in counts.most_common())
        profile, self._is_whole = Profile(lesson.role, attacks), lesson.is_whole
        candidates = candidates_in(paper, profile) if attacks else []
        addresses = {each: address_of(each, paper.document) for each in candidates}
        rows = {address(row): row for row in lesson.measurements if row["success_rate"] is not None}
        results = {each: rows[at] for each, at in addresses.items() if at in rows}
        taken_out = set(map(address, lesson.rejections))
        self._rejected = {each for each, at in addresses.items() if at in taken_out}
        is_taught = lesson.is_whole and results
        self.conditions = ConditionTeacher(paper, profile, lesson.attacks, results) if is_taught else None
        self.profile = replace(profile, own_names=self.conditions.own_names if self.conditions else ())
        self.numbers = NumberTeacher(paper, self.profile, candidates, results, f"{seed} {lesson.sha256}")

    def examples(self) -> dict[str, list[tuple[Example, dict[str, Any], float]]]:
        """With their targets and weights, for each model but those that build on another's answers."""
        taught = self.numbers.taught(self._rejected, is_whole=self._is_whole)
        return taught | (self.conditions.examples() if self.conditions else {})
