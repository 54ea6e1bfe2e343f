"""What more papers buy: the rules extractor, trained on growing shares of a home's papers, on the same held-out ones.

python -P benchmarks/learning_curve.py HOME PDFS IRRELEVANT_PDFS

The arguments are those of scripts/train_rules.py, whose result is the curve's last point.
"""

import sys
from functools import partial

from attackbase.extractors import rules
from attackbase.extractors.training.course import train_models
from attackbase.extractors.training.exam import examine
from attackbase.flows.training.lessons import gather_lessons, split_lessons
from attackbase.schemas.home import Home

if __name__ == "__main__":
    home, papers, irrelevant = sys.argv[1:]
    read, unwanted = gather_lessons([Home.locate(home)], [papers], [irrelevant])
    taught, held_out = split_lessons([*read, *unwanted])
    for step in (8, 4, 2):
        models = train_models(taught[::step], held_out, seed=0)
        print(len(taught[::step]), examine(partial(rules.read, models=models), held_out), flush=True)
