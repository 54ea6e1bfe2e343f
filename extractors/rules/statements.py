"""Which numbers of one sentence measure an attack, and by which metric."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ...schemas.vocabulary import Family, Metric
from ..numbers import PrintedNumber, numbers_in

_MAX_WORDS_AFTER = 2  # between a number and its name: "94% average attack success"
_MAX_WORDS_BEFORE = 14  # between a name and its number
_LIST_LINK = re.compile(r"(?: \([^\d()]{1,40}\))?(?:,? (?:and|&|or|to|vs\.?|versus) |, | ?[-–/∼~] ?)(?:[~∼≈] ?)?")
_CLAUSE_END = re.compile(r"[;:] |, and (?=[a-z])|,? \b(?:while|whereas|but|compared (?:to|with)|however|although)\b")
_NAME_GAP = re.compile(
    rf"\)?(?: (?!(?:and|or|with|at|on|in|for|while|the|to|when|but)\b)[\w-]+){{0,{_MAX_WORDS_AFTER}}} "
)
_LABELLED = re.compile(r"(?:\b(?:[A-Z][a-z]+\.?|[Ii]n|[Ff]or|[Aa]t)|[=/]) ?$")
_FROM = re.compile(r"\bfrom (?:[\w~∼≈]+ ){0,3}$")
_TO = re.compile(r"\b(?:to|below) (?:[a-z~∼≈]+ ){0,3}$")
_TWO_WAY_GUESSES = (Family.MEMBERSHIP_INFERENCE, Family.PROPERTY_INFERENCE)
_RECOVERING = (Family.DATA_RECONSTRUCTION, Family.ATTRIBUTE_INFERENCE)
_ACCURACY_HARMING = (Family.EVASION, Family.UNTARGETED_POISONING, Family.MODEL_POISONING)


@dataclass(frozen=True, slots=True)
class Statement:
    index: int  # among the sentence's numbers
    number: PrintedNumber
    metric: Metric
    clause: str
    clean: int | None = None
    is_bound: bool = False  # "over 90%"
    is_start_of_fall: bool = False  # the 98 of "the success rate falls from 98% to 3%"


@dataclass(frozen=True, slots=True)
class _Run:
    """Numbers that share their words: "89, 86 and 79%", "from 95% to 3%"."""

    numbers: dict[int, PrintedNumber]
    before: str
    after: str

    @property
    def is_change(self) -> bool:
        return len(self.numbers) == 2 and bool(_FROM.search(self.before))


def statements_in(text: str, family: Family) -> Iterator[Statement]:
    if _wording("no_result").search(text):
        return
    for run in _runs(text):
        clause = _clause(text, run)
        is_bound = bool(_wording("bound_before").search(run.before[-20:]))
        for statement in _read_run(run, family, clause, text):
            yield replace(statement, is_bound=is_bound)


def clean_accuracies_in(text: str) -> Iterator[tuple[int, PrintedNumber]]:
    """The accuracies that a sentence gives for a model that is neither attacked nor defended."""
    if _wording("unattacked").search(text) and not _wording("altered").search(_wording("unattacked").sub("", text)):
        for run in _runs(text):
            if _quantity(run) in ("accuracy", "clean_accuracy") and not _is_difference(run):
                yield from run.numbers.items()


def _read_run(run: _Run, family: Family, clause: str, text: str) -> Iterator[Statement]:
    if family in _ACCURACY_HARMING and _is_accuracy_drop(run, clause):
        yield from (Statement(index, number, Metric.ACCURACY_DROP, clause) for index, number in run.numbers.items())
        return
    if (
        _is_difference(run)
        or _wording("condition_before").search(run.before)
        or _wording("unit_after").match(run.after)
    ):
        return
    quantity = _quantity(run)
    if quantity in ("accuracy", "error") and family in _ACCURACY_HARMING:
        yield from _harm(run, quantity, clause, text)
    elif metric := _metric(quantity, family, clause):
        values = [number.value for number in run.numbers.values()]
        is_fall = run.is_change and values[0] > values[1] and metric is not Metric.ACCURACY_UNDER_ATTACK
        for place, (index, number) in enumerate(run.numbers.items()):
            yield Statement(index, number, metric, clause, is_start_of_fall=is_fall and place == 0)


def _is_accuracy_drop(run: _Run, clause: str) -> bool:
    """Not the price that a defence pays on clean inputs."""
    is_drop = _wording("drop_after").match(run.after) or _wording("drop_before").search(run.before[-120:])
    is_clean = re.search(r"\b(?:clean|benign|natural|standard|only|training)\b", clause)
    return bool(is_drop and not is_clean and _wording("attacked").search(run.before + run.after))


def _harm(run: _Run, quantity: str, clause: str, text: str) -> Iterator[Statement]:
    """Plain accuracy or error measures an attack only where the sentence says that the attack changed it."""
    if not _wording("attacked").search(text):
        return
    metric = Metric.ACCURACY_UNDER_ATTACK if quantity == "accuracy" else Metric.SUCCESS_RATE
    moved = "fell" if quantity == "accuracy" else "rose"
    if run.is_change:
        (clean, start), (index, end) = run.numbers.items()
        if (end.value < start.value) == (quantity == "accuracy"):
            yield Statement(index, end, metric, clause, clean if quantity == "accuracy" else None)
    elif _wording("under_attack_after").match(run.after) or (_TO.search(run.before) and _wording(moved).search(clause)):
        yield from (Statement(index, number, metric, clause) for index, number in run.numbers.items())


def _metric(quantity: str | None, family: Family, text: str) -> Metric | None:
    match quantity:
        case "success" | "attack_accuracy" | "guess" if family in _TWO_WAY_GUESSES:
            return Metric.INFERENCE_ACCURACY if quantity != "guess" or _wording("attacked").search(text) else None
        case "accuracy" if family in _TWO_WAY_GUESSES and _wording("guessed").search(text):
            return None if _wording("of_victim").search(text) else Metric.INFERENCE_ACCURACY
        case "success":
            return Metric.SUCCESS_RATE
        case "attack_accuracy" if family not in _ACCURACY_HARMING:  # there it may be the victim's
            return Metric.SUCCESS_RATE
        case "robust_accuracy" if family in _ACCURACY_HARMING:
            return Metric.ACCURACY_UNDER_ATTACK
        case "fidelity" if family is Family.MODEL_EXTRACTION:
            return Metric.FIDELITY
        case "accuracy" if family is Family.MODEL_EXTRACTION and _wording("stolen").search(text):
            return Metric.STOLEN_ACCURACY
        case "accuracy" if family in _RECOVERING and _wording("recovered").search(text):
            return Metric.SUCCESS_RATE
    return None


def _runs(text: str) -> Iterator[_Run]:
    groups: list[dict[int, PrintedNumber]] = []
    previous = None
    for index, number in enumerate(numbers_in(text)):
        is_linked = previous and _LIST_LINK.fullmatch(text, previous.end, number.start)
        if not is_linked or (previous and previous.is_percent and not number.is_percent):
            groups.append({})
        groups[-1][index] = previous = number
    for group in groups:
        numbers = list(group.values())
        is_percent = numbers[-1].is_percent
        # In "Table 2, 95%" the 2 borrows no percent sign.
        if is_percent and not numbers[0].is_percent and _LABELLED.search(text, 0, numbers[0].start):
            group.pop(min(group))
            numbers.pop(0)
        are_percentages = is_percent and all(0 <= n.value <= 100 and (n.is_percent or n.value > 1) for n in numbers)
        are_fractions = not is_percent and all(0 <= n.value <= 1 for n in numbers) and "." in numbers[-1].printed
        run = _Run(group, text[: numbers[0].start], text[numbers[-1].end :])
        if are_percentages or (are_fractions and not run.before.rstrip().endswith("=")):
            yield run


def _is_difference(run: _Run) -> bool:
    return bool(
        _wording("difference_before").search(run.before[-100:]) or _wording("difference_after").match(run.after)
    )


def _quantity(run: _Run) -> str | None:
    """The name that follows the numbers, or else the nearest one before them."""
    following = _quantities().search(run.after)
    if _wording("share_after").match(run.after):
        around = (
            " ".join(run.before.split()[-4:]) + " " + re.split(r"[,;(]| (?:and|to|that|can|is enough) ", run.after)[0]
        )
        is_success = run.after.startswith(" of ") and _wording("succeeded").search(around)
        return "success" if is_success and not re.search(r"\b(?:not|fail\w*|detect\w*|only|with)\b", around) else None
    if following and _NAME_GAP.fullmatch(run.after, 0, following.start()):
        return following.lastgroup
    if run.after.startswith(" of "):  # of the time, of the cases
        is_success = _wording("succeeded").search(run.before[-50:]) and not _wording("compared").search(run.before)
        return "success" if is_success else None
    names = list(_quantities().finditer(run.before))
    if not names:
        return None
    gap = run.before[names[-1].end() :]
    is_fraction = not any(number.is_percent for number in run.numbers.values())
    # A bare fraction may be any parameter, so it needs a word that ties it to the name.
    is_tied = not is_fraction or re.search(r"(?:^|\b(?:of|is|are|was|were|to|from|only|reach\w*|achiev\w+)) \(?$", gap)
    return names[-1].lastgroup if is_tied and len(gap.split()) <= _MAX_WORDS_BEFORE else None


def _clause(text: str, run: _Run) -> str:
    start = max((found.end() for found in _CLAUSE_END.finditer(run.before)), default=0)
    end = _CLAUSE_END.search(run.after)
    return text[start : len(text) - len(run.after) + end.start()] if end else text[start:]


@cache
def _patterns() -> dict[str, dict[str, str]]:
    tables = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text(encoding="utf-8"))
    return {name: {key: value.replace("\n", "") for key, value in table.items()} for name, table in tables.items()}


@cache
def _wording(name: str) -> re.Pattern[str]:
    return re.compile(_patterns()["wording"][name], re.IGNORECASE)


@cache
def _quantities() -> re.Pattern[str]:
    names = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _patterns()["quantities"].items())
    return re.compile(rf"\b(?:{names})\b", re.IGNORECASE)
