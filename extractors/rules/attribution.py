"""What tells to which of a paper's attacks a result belongs."""

from collections.abc import Iterable

from ...schemas.reading import Attack
from ...schemas.vocabulary import Knowledge, Metric
from .candidates import Candidate, Place, size_of
from .cues import cues_in
from .features import bag, flags, pairs_in, phrases, stems
from .models import Example, Features
from .profile import Paper, Profile

_TOPICS = {
    "family": ("family",),
    "knowledge": ("knowledge",),
    "domain": ("domain", "dataset_domain"),
    "mode": ("mode",),
}


class Attribution:
    """Describes an attack only by the fields in which the paper's attacks differ."""

    def __init__(self, paper: Paper, profile: Profile) -> None:
        self._paper = paper
        values = [{field: _value(field, getattr(attack, field)) for field in _TOPICS} for attack in profile.attacks]
        self._rivals = {field: found for field in _TOPICS if len(found := {each[field] for each in values}) > 1}
        self._traits = [tuple((field, each[field]) for field in self._rivals) for each in values]
        self._priors = [self._prior(attack, i) for i, attack in enumerate(profile.attacks)]
        self._parts: dict[tuple[object, ...], Features] = {}

    def examples(self, result: Candidate, metric: Metric) -> list[Example]:
        """One for each attack."""
        size, sheet = size_of(result.number), result.place.sheet
        harm = 1 - size if metric is Metric.ACCURACY_UNDER_ATTACK else size
        said = [metric, f"harm {round(harm * 5)}", f"named {result.quantity}"]
        if sheet:
            row, column = result.headings
            texts = " / ".join(row.labels), " / ".join(column.labels)
            said += [f"matrix {sheet.is_matrix} {bool(row.models & column.models)}"]
            said += ["starred"] * sheet.cells[result.row, result.column].is_starred
        else:
            text = result.place.texts["title"]
            texts = text[: result.number.start][-70:], text[result.number.end :][:40]
        return [
            Example(
                (
                    self._priors[i],
                    self._of_place(result.place, i),
                    *(self._of_text(text, "header" if sheet else "near", i) for text in texts),
                    self._crossed(said, i) | {f"harm@{value}": harm for _, value in self._traits[i]},
                ),
            )
            for i in range(len(self._traits))
        ]

    def _prior(self, attack: Attack, i: int) -> Features:
        features = flags("is", (value for _, value in self._traits[i])) | self._crossed([attack.family], i)
        for field, value in self._traits[i]:
            for topic in _TOPICS[field]:
                weights = [
                    (_value(field, each), weight) for each, weight in self._paper.evidence.weights(topic).items()
                ]
                own, rivals = (sum(w for each, w in weights if each in some) for some in ({value}, self._rivals[field]))
                features[f"share:{topic}"] = (own + 1) / (rivals + len(self._rivals[field]))
        return features

    def _of_place(self, place: Place, i: int) -> Features:
        if (place, i) in self._parts:
            return self._parts[place, i]
        texts = dict(place.texts)
        if place.sheet:
            texts["headers"] = " ; ".join(sorted(place.sheet.labels))
        else:
            texts["mention"] = " ".join(s.text for s in self._paper.document.sentences[: place.index][-2:])
        features = self._parts[place, i] = {}
        for where, text in texts.items():
            features |= self._of_text(text, where, i)
        return features

    def _of_text(self, text: str, where: str, i: int) -> Features:
        if (text, where, i) in self._parts:
            return self._parts[text, where, i]
        cues, features = cues_in(text), self._crossed((f"{where} {phrase}" for phrase in phrases(text)), i, 0.5)
        self._parts[text, where, i] = features
        for field, value in self._traits[i]:
            named = {_value(field, each) for topic in _TOPICS[field] for each in cues.get(topic, ())}
            if named := named & self._rivals[field]:
                standing = "rival" if value not in named else "alone" if len(named) == 1 else "among"
                features |= flags(standing, [where, f"{where} {field}"])
            if where in ("header", "near", "title", "heading", "corner"):
                features |= bag(value, pairs_in(text) if where == "header" else stems(text), 1.5)
        return features

    def _crossed(self, names: Iterable[object], i: int, weight: float = 1.0) -> Features:
        return {f"{name}@{value}": weight for name in names for _, value in self._traits[i]}


def _value(field: str, value: str) -> str:
    return Knowledge.BLACK_BOX if field == "knowledge" and value != Knowledge.WHITE_BOX else value
