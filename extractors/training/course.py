"""Trains all the models, in the order in which they build on each other."""

import logging
from collections.abc import Sequence
from typing import Any

from ...schemas.vocabulary import Defence
from ..packing import unpack
from ..rules.models import Example, Features, Models
from ..rules.profile import Paper, Profile, profile_paper
from ..rules.results import find_results
from .condition_lessons import CONDITION_RECIPES, ConditionTeacher
from .exam import is_right
from .fitting import N_FOLDS, Recipe, TrainingSet
from .lessons import Lesson, Teacher, address_of
from .number_lessons import NUMBER_RECIPES, NumberTeacher
from .primer import primer_teachers
from .records import RECORD_RECIPES, RecordCourse

log = logging.getLogger(__name__)

RECIPES = {**RECORD_RECIPES, **CONDITION_RECIPES, **NUMBER_RECIPES, "confidence": Recipe(("yes",), penalty=1)}
_PAPERS_PER_ROUND = 60  # of the primer


class Course:
    def __init__(self, seed: int) -> None:
        self._seed, self._n_papers = seed, 0
        self._sets = {task: TrainingSet(recipe) for task, recipe in RECIPES.items() if task not in RECORD_RECIPES}
        self._records = RecordCourse()
        self._with_clean_values: dict[int, NumberTeacher] = {}
        self._real: list[tuple[Profile, Features]] = []
        self._with_conditions: dict[int, ConditionTeacher] = {}

    def add(self, lesson: Lesson) -> None:
        paper = Paper(unpack(lesson.packed_document))
        if lesson.is_whole:
            self._records.add(paper, lesson.role, lesson.attacks + lesson.measurements)
        teacher = Teacher(lesson, paper, self._seed)
        if teacher.conditions:
            self._with_conditions[self._n_papers] = teacher.conditions
            self._real.append((teacher.profile, next(iter(teacher.numbers.examples.values())).parts[0]))
        self._add(teacher.examples(), teacher.numbers if lesson.is_whole else None)

    def _add(self, taught: dict[str, list[tuple[Example, dict[str, Any], float]]], whole: NumberTeacher | None) -> None:
        for task, examples in taught.items():
            self._sets[task].add(self._n_papers, examples)
        if whole and whole.needs_clean_values:
            self._with_clean_values[self._n_papers] = whole
        self._n_papers += 1

    def finish(self, held_out: Sequence[Lesson]) -> Models:
        """The held-out papers only calibrate the confidence."""
        for invented in primer_teachers(self._seed, 1 + self._n_papers // _PAPERS_PER_ROUND, self._real):
            self._add(invented.taught(set(), is_whole=True), invented)
        models = self._records.finish(self._seed)
        folds: list[Models] = [{} for _ in range(N_FOLDS)]
        for n_done, (task, training_set) in enumerate(self._sets.items()):
            log.info("%s", task, extra={"progress": ("Fitting", n_done, len(self._sets))})
            models[task], stand_ins = training_set.fit(self._seed)
            folds = [{**fold, task: stand_in} for fold, stand_in in zip(folds, stand_ins, strict=True)]
            for i, conditions in self._with_conditions.items() if task == "header" else ():
                for later, examples in conditions.later_examples(folds[i % N_FOLDS]).items():
                    self._sets[later].add(i, examples)
            for i, teacher in self._with_clean_values.items() if task == "number" else ():
                answers = stand_ins[i % N_FOLDS].predict(list(teacher.examples.values()))
                self._sets["clean"].add(i, list(teacher.clean_examples([answer["clean"] for answer in answers])))
        # Until now the last model has had no examples.
        _add_outcomes(self._sets["confidence"], held_out, models)
        return models | {"confidence": self._sets["confidence"].fit(self._seed)[0]}


def train_models(lessons: Sequence[Lesson], held_out: Sequence[Lesson], seed: int) -> Models:
    course = Course(seed)
    for n_done, lesson in enumerate(lessons):
        log.info("%s", lesson.sha256[:8], extra={"progress": ("Studying", n_done, len(lessons))})
        course.add(lesson)
    return course.finish(held_out)


def _add_outcomes(training_set: TrainingSet, held_out: Sequence[Lesson], models: Models) -> None:
    for i, lesson in enumerate(held_out):
        paper = Paper(unpack(lesson.packed_document))
        profile = profile_paper(paper, models)
        results = find_results(paper, profile, models) if profile.attacks else []
        taught = Teacher(lesson, paper, 0).numbers.results  # with the restatements that the LLM passed over
        known = {address_of(each, paper.document): row for each, row in taught.items()}
        examples = []
        for result in results:
            read = {"family": result.attack.family, "success_rate": result.rate}
            read["defence"] = Defence.OTHER if result.is_defended else Defence.NONE
            outcome = is_right(read, known.get(address_of(result.candidate, paper.document)))
            examples.append((result.doubts(profile), {"yes": outcome}, min(1, 5 / len(results) ** 0.5)))
        training_set.add(i, examples)
