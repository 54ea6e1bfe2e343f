"""The features of a number in a sentence."""

from math import log1p

from ..candidates import Candidate, size_of
from ..evidence import source_of
from ..features import WORD_MARK, bag, flags, phrases, stems
from ..models import Example, Features
from ..tables.cues import cues_of, measures_in
from .context import FAINT, Context, value_features

_NO_HEADERS: tuple[Features, ...] = ({},) * 4
_LIST_GAP = 7  # the most characters between two numbers of a list


def sentence_examples(context: Context, found: list[Candidate]) -> dict[Candidate, Example]:
    sentences, index = context.paper.document.sentences, found[0].place.index
    sentence, previous = sentences[index], sentences[index - 1].text if index else ""
    text, section = sentence.text, sentence.section
    said = [*cues_of("caption", text), *context.about(text), *(measure.quantity for measure in measures_in(text))]
    said += [source_of(sentence).name, section.kind, "is", *["in figure"] * (sentence.location != "text")]
    said += [f"cites {kind}" for kind in ("Tab", "Fig") if kind in text]
    shared = flags("sentence", said) | bag("sentence", stems(text), 2) | {"n_numbers": log1p(len(found)) / 2}
    shared |= flags("heading", context.about(section.heading), FAINT) | bag("heading", stems(section.heading), FAINT)
    shared |= flags("previous", phrases(previous), FAINT)
    shared["after_defence"] = sentence.page >= context.first_defence_page
    examples = {}
    for i, each in enumerate(found):
        own = value_features(each) | _words_around(context, each, text)
        if i:
            own["over_previous"] = size_of(each.number) - size_of(found[i - 1].number)
            own["is_listed"] = each.number.start - found[i - 1].number.end < _LIST_GAP
        if i + 1 < len(found):
            own["over_next"] = size_of(each.number) - size_of(found[i + 1].number)
            own["opens_list"] = found[i + 1].number.start - each.number.end < _LIST_GAP
        in_tables = [other.quantity for other in context.restatements[each.digits] if other.headings]
        own |= flags("restates", in_tables) | {"is_restated": bool(in_tables)}
        examples[each] = Example((context.features, shared, context.measure_features(each), *_NO_HEADERS, own))
    return examples


def _words_around(context: Context, candidate: Candidate, text: str) -> Features:
    before, after = text[: candidate.number.start][-120:], text[candidate.number.end :][:120]
    features = flags("near", context.about(before[-60:] + after[:40]))
    features |= flags("near", cues_of("near", f"{before[-40:]} {after[:25]}"))
    for side, tokens in (("left", stems(before)[::-1]), ("right", stems(after))):
        features |= {f"{WORD_MARK}{side}{n}:{' '.join(tokens[:n])}": 1.0 for n in (1, 2)}
        features |= bag(f"{side} near", tokens[:4], 1.5) | bag(f"{side} far", tokens[:12], 1.5)
    if candidate.measure and candidate.named_in == "before":
        features["distance"] = len(before.rpartition(candidate.measure.words)[2]) / 120
    return features
