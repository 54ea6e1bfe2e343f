"""How much of the field the screen and the search groups keep, and how much else they let through.

python -P benchmarks/screening.py PAPERS.csv... [--baseline CHECKOUT] [--misses]

Each file has `title` and `abstract`. `label` is 1 for a paper on topic, and without that column all are.
"""

import argparse
import csv
import importlib.util
import re
import sys
import time
from pathlib import Path

from attackbase.schemas.search_settings import SearchSettings
from attackbase.sources.queries import search_groups
from attackbase.sources.screening import Screen

MIN_RECALL = 0.98
MAX_PASSED = 0.20

Paper = dict[str, str]


def words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def screen_of(checkout: Path) -> Screen:
    spec = importlib.util.spec_from_file_location("attackbase.sources.baseline", checkout / "sources/screening.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Screen()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--baseline", type=Path, action="append", default=[], help="a checkout to compare with")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    groups = [[list(map(words, phrases)) for phrases in group] for group in search_groups(SearchSettings())]

    def is_found(paper: Paper) -> bool:
        text = words(f"{paper['title']} {paper['abstract']}")
        return any(all(any(phrase in text for phrase in phrases) for phrases in group) for group in groups)

    tests = {"search groups": is_found}
    for name, screen in ({"screen": Screen()} | {path.name: screen_of(path) for path in arguments.baseline}).items():
        tests[name] = lambda paper, screen=screen: screen.reason_to_keep(paper["title"], paper["abstract"])
        tests[f"{name}, title alone"] = lambda paper, screen=screen: screen.reason_to_keep(paper["title"], None)
    is_clear = Screen().is_clearly_on_topic
    tests["as a link"] = lambda paper: is_clear(paper["title"], paper["abstract"])
    tests["as a link, title alone"] = lambda paper: is_clear(paper["title"], None)
    is_met = True
    for path in arguments.files:
        with path.open(encoding="utf-8", newline="") as file:
            papers = list(csv.DictReader(file))
        wanted = [i for i, paper in enumerate(papers) if paper.get("label", "1") == "1"]
        heading = f"{path.name}: {len(wanted)} of {len(papers)} on topic"
        print(f"{heading:48}{'missed':>7}{'recall':>8}{'passed':>8}{'CPU s per 100,000':>19}")
        for name, test in tests.items():
            began = time.process_time()
            kept = [bool(test(paper)) for paper in papers]
            seconds = (time.process_time() - began) / len(papers) * 100_000
            missed = [papers[i]["title"] for i in wanted if not kept[i]]
            recall, passed = 1 - len(missed) / len(wanted), sum(kept) / len(papers)
            print(f"  {name:46}{len(missed):7}{recall:8.3f}{passed:8.3f}{seconds:19.0f}")
            if name == "screen":
                is_met &= recall >= MIN_RECALL and (passed <= MAX_PASSED or len(wanted) == len(papers))
                for title in missed if arguments.misses else ():
                    print("    missed:", title)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
