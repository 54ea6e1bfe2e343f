"""The shipped rules against the LLM on the papers held out of training: agreement, calibration and the mixed mode.

python -P benchmarks/held_out.py HOME PDFS IRRELEVANT_PDFS
"""

import sys
from collections import Counter, defaultdict
from statistics import fmean

from attackbase.extractors import rules
from attackbase.extractors.expand import Expansion, expand
from attackbase.extractors.packing import unpack
from attackbase.extractors.training.exam import figures, is_right, tally
from attackbase.extractors.training.lessons import Lesson, address
from attackbase.flows.training.lessons import gather_lessons, split_lessons
from attackbase.schemas.home import Home

Read = list[tuple[Lesson, Expansion]]


def print_calibration(read: Read) -> None:
    outcomes = defaultdict(list)
    for lesson, expansion in read:
        known = {address(row): row for row in lesson.measurements}
        for row in expansion.measurements:
            outcomes[min(int(row["confidence"] * 10), 9)].append(is_right(row, known.get(address(row))))
    for tenth, are_right in sorted(outcomes.items()):
        print(f"confidence from {tenth / 10}: {fmean(are_right):.2f} right of {len(are_right)}")


def print_mixed(read: Read, least_certainty: float) -> None:
    """The LLM's own reading counts as right. Beside it stands sending as many papers at random."""
    total, of_rules, of_llm = Counter(), Counter(), Counter()
    n_kept = 0
    for lesson, expansion in read:
        rows = [row for row in lesson.measurements if row["success_rate"] is not None]
        ours, theirs = tally(expansion, lesson), tally(Expansion(lesson.role, lesson.attacks, rows), lesson)
        is_kept = (expansion.certainty or 0) >= least_certainty
        n_kept += is_kept
        total.update(ours if is_kept else theirs)
        of_rules.update(ours)
        of_llm.update(theirs)
    share = n_kept / len(read)
    at_random = figures({name: share * of_rules[name] + (1 - share) * of_llm[name] for name in of_rules | of_llm})
    print(f"mixed_certainty {least_certainty}: {share:.0%} not sent", figures(total))
    print(f"  at random: records_f1 {at_random['records_f1']}, numbers_f1 {at_random['numbers_f1']}")


if __name__ == "__main__":
    home, papers, irrelevant = sys.argv[1:]
    wanted, unwanted = gather_lessons([Home.locate(home)], [papers], [irrelevant])
    _, held_out = split_lessons([*wanted, *unwanted])
    documents = (unpack(lesson.packed_document) for lesson in held_out)
    read = [(lesson, expand(rules.read(each), each)) for lesson, each in zip(held_out, documents, strict=True)]
    print(len(read), "papers")
    print_calibration(read)
    for least in (0, 0.2, 0.3, 0.4, 0.5):
        print_mixed(read, least)
