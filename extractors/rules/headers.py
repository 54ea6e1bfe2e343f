"""A paper's results by table or sentence, and the headers above them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log1p

from .candidates import Candidate, Place
from .features import WORD_MARK, flags, placed, words
from .models import Example, Features
from .profile import Profile
from .tables.sheet import Sheet

Header = tuple[str, int, str]  # its axis, its level and its text


@dataclass(eq=False)
class Scope:
    """Results that share all but their headers: those of one table, or one number in a sentence."""

    place: Place
    results: list[Candidate]
    under: dict[Header, list[Candidate]]


def scopes_of(results: Iterable[Candidate]) -> list[Scope]:
    scopes: dict[object, Scope] = {}
    for result in results:
        scope = scopes.setdefault(result.place.sheet or result, Scope(result.place, [], defaultdict(list)))
        scope.results.append(result)
        for header in headers_of(result):
            scope.under[header].append(result)
    return list(scopes.values())


def headers_of(candidate: Candidate) -> list[Header]:
    if not (sheet := candidate.place.sheet):
        return []
    paths = {"row": sheet.row_labels[candidate.row], "column": sheet.table.column_paths[candidate.column]}
    return [(axis, level, label) for axis, path in paths.items() for level, label in enumerate(path)]


def header_examples(scopes: list[Scope], profile: Profile) -> dict[tuple[Scope, Header], Example]:
    """To ask which condition each header states."""
    return {
        (scope, header): example
        for scope in scopes
        if scope.place.sheet
        for header, example in _of_headers(scope.place.sheet, list(scope.under), profile)
    }


def _of_headers(sheet: Sheet, headers: list[Header], profile: Profile) -> Iterator[tuple[Header, Example]]:
    shared = {name: value / 2 for name, value in sheet.features.items()} | paper_features(profile)
    levels: dict[tuple[str, int], list[str]] = defaultdict(list)
    for axis, level, label in headers:
        levels[axis, level].append(label)
    for (axis, level), labels in levels.items():
        counts = Counter(name for label in labels for name in sheet.label_features(label) if name[0] != WORD_MARK)
        features = {f"{name}@level": count / len(labels) for name, count in counts.items()}
        depth = sum(key[0] == axis for key in levels)
        features |= flags("level", [axis, f"{axis} {depth - level}"]) | {"n_labels": log1p(len(labels)) / 2}
        # A column of row labels has a header. Bands come before those columns, so count from the innermost.
        above = sheet.corner[level - depth :][:1] if axis == "row" and depth - level <= len(sheet.corner) else []
        above = above if axis == "row" else levels.get((axis, level - 1), [])[:1] or sheet.corner[-1:]
        features |= placed(f"above {axis}", sheet.label_features(above[0]) if above else {})
        groups = (sheet.index, axis, level), (sheet.index, axis), sheet.index
        for label in labels:
            parts = shared, features, sheet.label_features(label), words("role", f"{profile.role} {label}")
            yield (axis, level, label), Example(parts, groups)


def paper_features(profile: Profile) -> Features:
    return flags("paper", [profile.role, profile.attacks[0].family, profile.attacks[0].domain])
