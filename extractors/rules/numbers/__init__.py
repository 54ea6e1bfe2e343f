"""What the models read of each candidate: the words about it, and how its value stands among like ones."""

from collections.abc import Sequence
from itertools import groupby

from ..candidates import Candidate
from ..models import Example
from ..profile import Paper, Profile
from .context import Context
from .in_sentence import sentence_examples
from .in_table import table_examples


def number_examples(paper: Paper, profile: Profile, candidates: Sequence[Candidate]) -> dict[Candidate, Example]:
    context, examples = Context(paper, profile, candidates), {}
    for place, group in groupby(candidates, key=lambda each: each.place):
        found = list(group)
        examples |= table_examples(context, place.sheet, found) if place.sheet else sentence_examples(context, found)
    return {each: examples[each] for each in candidates}
