"""What a paper's text says about its tables: where it refers to them, its abbreviations and its defences."""

import re
from collections import defaultdict

from ....schemas.document import Document, Sentence, Table
from .cues import Quantity, is_measure_noun, measures_in, says

_MAX_WORDS_OF_LONG_FORM = 6
_SHORT = r"[a-z]?[A-Z][a-z]{0,5}-?[A-Z][A-Za-z]{0,4}"
_ABBREVIATION = re.compile(rf"\b{_SHORT}\b")
_IN_BRACKETS = re.compile(rf"\(\s*(?P<short>{_SHORT})\s*[),;]")
_EXPLAINED = re.compile(
    rf"\b(?P<short>{_SHORT})[”\"’']?\s*"
    r"(?i:[=:(]|(?:denotes?|refers to|stands for|means|represents|indicates|is short for|is)\s)\s*(?i:the\s)?"
    r"(?P<long>[A-Za-z][A-Za-z\s-]{5,60})"
)
_REFERENCE = re.compile(r"\b(?i:tab(?:le)?s?\.?)\s*((?:(?:[A-Z]?\.?\d+|[IVX]+)\b(?:,\s*|\s+and\s+|\s*&\s*)?)+)")
_DEFENCES_LISTED = re.compile(
    r"(?:[Dd]efen[cs](?:es?|ive)|[Mm]itigations?|[Cc]ountermeasures?|aggregat(?:ion|ors?))(?:\s[a-z]+){0,1}\s?"
    r"(?::|\(?(?:,\s?)?(?:such as|including|namely|like|called|e\.g\.|i\.e\.))(?P<names>(?:(?!attack|against).){0,150})"
)
_DEFENCE_NAMED = re.compile(r"\b(?:the|by|with|against|under) ([A-Z][\w-]+) defen[cs]e\b")
_NAME = re.compile(r"[A-Z][\w&+-]+(?: [A-Z][\w-]+)*")
_NUMERAL = re.compile(r"[A-Z]?\.?\d+|\b[IVX]+\b")


def _defines_success(text: str) -> bool:
    return says("share_of_successes", text) and not says("defence_axis", text)


class PaperText:
    def __init__(self, document: Document) -> None:
        self._long_forms: dict[str, list[str]] = defaultdict(list)
        self._successes: set[str] = set()
        self.defence_names: set[str] = set()
        self._mentions: dict[str, list[Sentence]] = defaultdict(list)
        for table in document.tables:
            self._learn_abbreviations(f"{table.caption} {table.notes}")
            self._learn_defences(table.caption)
        for sentence in document.sentences:
            self._learn_abbreviations(sentence.text)
            self._learn_defences(sentence.text)
            if "ab" in sentence.text or "AB" in sentence.text:
                for numeral in _NUMERAL.findall(" ".join(_REFERENCE.findall(sentence.text))):
                    self._mentions[numeral].append(sentence)

    def mentions_of(self, table: Table) -> list[Sentence]:
        numerals = _NUMERAL.findall(table.label.split(maxsplit=1)[-1]) if table.label.strip() else []
        return self._mentions.get(numerals[0], []) if numerals else []

    def with_measures_spelt_out(self, text: str) -> str:
        """The paper's own meaning comes first: its `ASR` may be speech recognition, its `BA` backdoor accuracy."""
        return _ABBREVIATION.sub(lambda found: self._as_measure(found.group()), text)

    def long_forms_in(self, text: str) -> str:
        return " ; ".join(long for short in _ABBREVIATION.findall(text) for long in self._known(short)[:1])

    def _known(self, short: str) -> list[str]:
        return self._long_forms.get(short.removesuffix("s"), [])

    def _as_measure(self, short: str) -> str:
        long_forms = self._known(short)
        for long in long_forms:
            if is_measure_noun(long.split()[-1]):
                if any(measure.quantity is not Quantity.SETTING for measure in measures_in(long)):
                    return long
                if short in self._successes:
                    return "success rate"
                return short if measures_in(short) else f"{short} own measure"
        is_misleading = long_forms and any(measure.is_rate for measure in measures_in(short))
        return long_forms[0] if is_misleading else short

    def _learn_defences(self, text: str) -> None:
        if any(stem in text for stem in ("efen", "itigation", "ountermeasure", "aggregat")):
            self.defence_names.update(_DEFENCE_NAMED.findall(text))
            for found in _DEFENCES_LISTED.finditer(text):
                self.defence_names.update(_NAME.findall(found["names"]))

    def _learn_abbreviations(self, text: str) -> None:
        for found in _IN_BRACKETS.finditer(text):
            words = re.findall(r"[^\W\d_]+", text[max(0, found.start() - 90) : found.start()])
            self._learn(found["short"], [words[-n:] for n in range(2, _MAX_WORDS_OF_LONG_FORM + 1)])
            if words and is_measure_noun(words[-1]) and _defines_success(text[found.end() :]):
                self._successes.add(found["short"])
        for found in _EXPLAINED.finditer(text):
            words = re.findall(r"[^\W\d_]+", found["long"])
            self._learn(found["short"], [words[:n] for n in range(2, _MAX_WORDS_OF_LONG_FORM + 1)])

    def _learn(self, short: str, candidates: list[list[str]]) -> None:
        """Keep the shortest candidate whose initials spell the abbreviation's capitals."""
        capitals = [letter.lower() for letter in short if letter.isupper()]
        for words in candidates:
            initials = [word[0].lower() for word in words]
            remaining = iter(initials)
            is_short_enough = 0 < len(words) <= len(capitals) + 2
            if is_short_enough and initials[0] in short[:2].lower() and all(c in remaining for c in capitals):
                self._long_forms[short.removesuffix("s")].append(" ".join(words).lower())
                return
