"""To ask of each result whether it is a main one, and whether its attack is the paper's own."""

from collections.abc import Iterable, Iterator
from math import log1p

from ...schemas.names import name_key, says_ours
from ...schemas.reading import Condition
from .conditions import Setup
from .features import WORD_MARK, bag, flags, stems, words
from .glossary import Term
from .headers import Header, Scope, headers_of
from .models import Example, Features


def standing_examples(setup: Setup, scope: Scope) -> Iterator[Example]:
    place, sheet, texts = scope.place, scope.place.sheet, setup.texts(scope)
    own_key = name_key(setup.own_name or "ours")
    ours = [header for header in scope.under if says_ours(header[2]) or own_key in name_key(header[2])]
    shared = setup.of_paper | _whose(setup, "paper", setup.terms) | {"is_table": bool(sheet), "has_ours": bool(ours)}
    for where, text in texts.items():
        shared |= _whose(setup, where, setup.glossary.terms_in(text)) | {f"ours:{where}": says_ours(text)}
        shared |= words(where, text, 2) if where in ("title", "heading") else bag(where, stems(text))
    shared |= {name: value for name, value in sheet.features.items() if name[0] != WORD_MARK} if sheet else {}
    shared |= {"index": log1p(place.index) / 2} if sheet else {"where": place.index / len(setup.sentences)}
    shared |= flags("section", [place.section.kind, f"appendix {place.section.is_appendix}"] if place.section else [])
    lines: dict[tuple[str, int], Features] = {}
    for result in scope.results:
        keys = ("row", result.row), ("column", result.column)
        for key in (key for key in keys if key not in lines):
            lines[key] = _of_line(setup, scope, [header for header in headers_of(result) if header[0] == key[0]], ours)
        is_repeated = setup.cells.get(printed := result.number.printed, result).place is not place
        own = {"is_repeated": is_repeated * len(printed) / 4}
        yield Example((shared, lines[keys[0]], lines[keys[1]], own), (scope, 0))


def _of_line(setup: Setup, scope: Scope, headers: list[Header], ours: list[Header]) -> Features:
    features: Features = {}
    if not (sheet := scope.place.sheet):
        return features
    for header in headers:
        kinds, is_own = setup.headers[scope, header], header in ours
        found = {name: value for name, value in sheet.label_features(header[2]).items() if "use" not in name[:4]}
        found |= {f"header:{name}": p for name, p in kinds.items()} | {f"method:{is_own}": kinds[Condition.METHOD]}
        found |= _whose(setup, "header", [setup.glossary.term_of(header[2])])
        found |= {"is_ours": is_own, "beside_ours": not is_own and any(header[:2] == each[:2] for each in ours)}
        features |= {name: max(value, features.get(name, 0)) for name, value in found.items()}
    return features


def _whose(setup: Setup, where: str, terms: Iterable[Term | None]) -> Features:
    """How surely these terms name the paper's own method, and another's."""
    kinds = [setup.terms[term] for term in terms if term and term in setup.terms]
    others = sum(each[Condition.METHOD] * (1 - each[Condition.OWN]) for each in kinds)
    return {f"own:{where}": max((each[Condition.OWN] for each in kinds), default=0), f"other:{where}": log1p(others)}
