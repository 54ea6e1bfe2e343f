"""Writes the rules extractor's shipped models. Run it after any change to their features.

    python -P scripts/train_rules.py HOME PDFS IRRELEVANT_PDFS

It learns as `attackbase train --papers PDFS --irrelevant IRRELEVANT_PDFS` does, but makes no comparison with the
present models, which cannot read changed features. HOME is a new folder, which keeps the parses for the next run.
"""

import sys
from functools import partial

from attackbase.extractors import rules
from attackbase.extractors.rules.models import SHIPPED, pack_models
from attackbase.extractors.training.course import train_models
from attackbase.extractors.training.exam import examine
from attackbase.flows.training.lessons import gather_lessons, split_lessons
from attackbase.schemas.home import Home
from attackbase.warehouse.reader import create_if_missing

if __name__ == "__main__":
    home, papers, irrelevant = sys.argv[1:]
    create_if_missing(Home.locate(home))
    read, unwanted = gather_lessons([Home.locate(home)], [papers], [irrelevant])
    taught, held_out = split_lessons([*read, *unwanted])
    models = train_models(taught, held_out, seed=0)
    SHIPPED.write_bytes(pack_models(models))
    print(
        f"learned from {len(taught)}; on {len(held_out)} others:", examine(partial(rules.read, models=models), held_out)
    )
