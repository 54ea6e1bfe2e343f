"""Turns a model's reply into a reading. Nothing that the model spelled out is kept unless the paper prints it."""

import re
from collections import Counter

from ...schemas.document import Document
from ...schemas.reading import Attack, CleanInText, Reading, Scale, Selection, TableSelection, TextSelection
from ..numbers import numbers_in
from .replies import Extraction, Pick, Words

# No sentence has a number at this index, so the expansion quarantines the selection.
_NOT_FOUND = -1


def to_reading(extraction: Extraction, document: Document) -> Reading:
    """Attacks and selections keep their order."""
    grounding = _Grounding(document)
    return Reading(
        role=extraction.role,
        attacks=tuple(map(grounding.attack, extraction.attacks)),
        selections=tuple(map(grounding.selection, extraction.selections)),
    )


class _Grounding:
    def __init__(self, document: Document) -> None:
        self._document = document
        texts = [document.citation.title or "", *(sentence.text for sentence in document.sentences)]
        for table in document.tables:
            texts += [table.caption, table.notes, *map(" ".join, table.row_paths + table.column_paths)]
        self._letters = "\n".join(map(_letters, texts))
        self._n_uses: Counter[tuple[int, int]] = Counter()

    def attack(self, attack: Attack) -> Attack:
        return attack.model_copy(update={"method": self._name(attack.method)})

    def selection(self, pick: Pick) -> Selection:
        shared = {
            "attack": pick.attack,
            "metric": pick.metric,
            "scale": pick.scale,
            "defence": pick.defence,
            "clean": self._clean(pick.clean) if isinstance(pick.clean, Words) else pick.clean,
            **{kind: self._name(getattr(pick, kind)) for kind in ("method", "target_model", "dataset")},
        }
        if not isinstance(pick.at, Words):
            return TableSelection(**shared, **pick.at.model_dump())
        # "100% on one model and 100% on the other": the second pick of a number takes its second place.
        places = self._places(pick.at) or [_NOT_FOUND]
        key = (pick.at.sentence, places[0])
        number = places[min(self._n_uses[key], len(places) - 1)]
        self._n_uses[key] += 1
        return TextSelection(**shared, sentence=pick.at.sentence, number=number)

    def _clean(self, words: Words) -> CleanInText:
        quoted = numbers_in(words.printed)
        scale = Scale.FRACTION if quoted and quoted[0].value <= 1 else Scale.PERCENT
        return CleanInText(sentence=words.sentence, number=next(iter(self._places(words)), _NOT_FOUND), scale=scale)

    def _places(self, words: Words) -> list[int]:
        """Where the sentence prints the quoted number, those with a percent sign first."""
        quoted = numbers_in(words.printed)
        if not quoted or not 0 <= words.sentence < len(self._document.sentences):
            return []
        numbers = numbers_in(self._document.sentences[words.sentence].text)
        same = [i for i, number in enumerate(numbers) if number.printed.lstrip("-") == quoted[0].printed.lstrip("-")]
        return sorted(same, key=lambda i: not numbers[i].is_percent)

    def _name(self, name: str | None) -> str | None:
        return name if name and _letters(name) and _letters(name) in self._letters else None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
