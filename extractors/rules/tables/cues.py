"""The cues of cues.toml, compiled."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

_GAP = r"[\s._‐-]*"
_LOOKBEHIND = re.compile(r"(\(\?<[!=][^)]*\))")


class Quantity(StrEnum):
    """What a header or caption says was measured. It is a feature: the models decide the metric."""

    SUCCESS = auto()
    TRANSFER = auto()
    ERROR = auto()
    HIT = auto()
    ACCURACY = auto()
    AUC = auto()
    DETECTION = auto()
    CLEAN_ACCURACY = auto()
    ROBUST_ACCURACY = auto()
    ATTACK_ACCURACY = auto()
    STOLEN_ACCURACY = auto()
    DROP = auto()
    FIDELITY = auto()
    PRIVATE = auto()
    SETTING = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Measure:
    quantity: Quantity
    words: str = ""

    @property
    def is_rate(self) -> bool:
        return self.quantity not in (Quantity.OTHER, Quantity.SETTING, Quantity.PRIVATE)

    @property
    def unit(self) -> str:
        """Equal for measures that can be set against each other: clean and robust accuracy, but not F1."""
        found = _UNIT.search(self.words)
        return re.sub(r"\W", "", found.group().lower()) if found else "accuracy"


def plain(text: str) -> str:
    """Without styled letters, raised digits, citation marks and the arrows that say which way is better."""
    return re.sub(r"\[[\d,\s–-]+\]|\(?[↑↓⇑⇓]\)?|[†‡*∗⋆]", "", unicodedata.normalize("NFKC", text)).strip()


@lru_cache(maxsize=8192)
def measures_in(text: str) -> tuple[Measure, ...]:
    """In the order in which `text` names them."""
    quantities = _data()["quantity"]
    return tuple(
        Measure(Quantity(quantities[int((found.lastgroup or "")[1:])]["is"]), found.group())
        for found in _quantity_pattern().finditer(text)
    )


@lru_cache(maxsize=16384)
def says(cue: str, text: str) -> bool:
    return bool(_cue_pattern(cue).search(text))


@lru_cache(maxsize=8192)
def cues_of(kind: str, text: str) -> tuple[str, ...]:
    """Those of a `header`, of a `caption` or `near` a number that the text has."""
    return tuple(cue for cue in _data()["read_in"][kind] if _cue_pattern(cue).search(text)) if text else ()


def is_measure_noun(word: str) -> bool:
    nouns = _data()["words"]["measures"]
    return word.lower() in nouns or word.lower().removesuffix("s") in nouns


_UNIT = re.compile(r"(m[ai]cro\W*)?f\W*1|(?-i:AP)|iou|dice|au(ro)?c|prec|recall|tpr|top\W*5|@\s*\d+", re.I)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files("attackbase.extractors.rules.tables").joinpath("cues.toml").read_text(encoding="utf-8"))


def _either(cues: list[str]) -> str:
    pattern = "|".join(cues)
    for name, term in reversed(_data()["terms"].items()):
        pattern = pattern.replace(f"<{name}>", term)
    # A look-behind must keep its fixed width.
    parts = _LOOKBEHIND.split(pattern)
    return "".join(part if i % 2 else part.replace(" ?", " ").replace(" ", _GAP) for i, part in enumerate(parts))


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?=\S)(?:{pattern})(?![^\W\d_])", re.I)


@cache
def _cue_pattern(cue: str) -> re.Pattern[str]:
    return _whole_words(_either(_data()["cues"][cue]))


@cache
def _quantity_pattern() -> re.Pattern[str]:
    return _whole_words("|".join(f"(?P<q{i}>{_either(entry['cues'])})" for i, entry in enumerate(_data()["quantity"])))
