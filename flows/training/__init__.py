"""The command that retrains the keyless extractor and the screen from warehouses."""

import logging
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...extractors import rules
from ...extractors.rules.models import load_models, pack_models
from ...extractors.training.exam import examine
from ...extractors.versions import own_models, stamped
from ...schemas.errors import AttackbaseError, UsageError
from ...schemas.files import write_atomically
from ...schemas.home import Home
from ...schemas.vocabulary import Role
from ...warehouse.locks import hold
from ...warehouse.reader import create_if_missing
from .lessons import gather_lessons, split_lessons
from .screen import train_screen

log = logging.getLogger(__name__)

_LEAST_HELD_OUT = 5


def train(
    *,
    home: Home | Path | str | None = None,
    also: Iterable[Path | str] = (),
    papers: Iterable[Path | str] = (),
    irrelevant: Iterable[Path | str] = (),
    seed: int = 0,
) -> dict[str, Any]:
    """Trains the rules extractor's models, and puts them to use in this home unless the present ones do better.

    `also` names further homes to learn from. `papers` and `irrelevant` are files or folders: of papers whose rows the
    home has without their parse, such as the starter data's, and of papers that run no attack.
    The screen is trained too. If the papers suffice for it alone, the result has only `screen` and `is_kept`.
    """
    if not all(map(find_spec, ("lightgbm", "scipy"))):
        raise AttackbaseError(
            'training needs the extra "train". In the attackbase checkout, run: pip install ".[train]"'
        )
    from ...extractors.training.course import train_models

    home = Home.locate(home)
    others, papers = list(map(Home.locate, also)), list(papers)
    if others or papers:  # then even a new home has something to learn from
        create_if_missing(home)
    read, unwanted = gather_lessons([*others, home], papers, irrelevant)
    present = load_models(own_models(home))
    screen = train_screen(home, others, [lesson.packed_document for lesson in unwanted], seed)
    taught, held_out = split_lessons([*read, *unwanted])
    # On papers without numbers, any model ties with the present one.
    n_testing = sum(bool(each.measurements) for each in held_out)
    if n_testing < _LEAST_HELD_OUT or not any(each.is_whole and each.measurements for each in taught):
        error = UsageError(
            f"found {len(taught) + len(held_out)} papers to learn from. {n_testing} of them can test the result, "
            f"which takes {_LEAST_HELD_OUT}: mine more with the llm extractor, name other homes with --also, or the "
            "starter data's PDFs with --papers"
        )
        if not screen:
            raise error
        log.warning("The extractor stays as it is: %s", error)
        return {"screen": screen, "is_kept": screen["is_kept"]}
    if not any(each.role is Role.NOT_RELEVANT for each in taught):
        log.warning("All these papers run attacks, so the new models will find one in any paper: add some --irrelevant")
    models = train_models(taught, held_out, seed)
    before, after = (examine(partial(rules.read, models=each), held_out) for each in (present, models))
    if is_kept := after["score"] >= before["score"]:
        with hold(home, "run", "train", wait_seconds=600):  # a run must not change models halfway
            write_atomically(home.models, stamped(pack_models(models)))
    n_checked = sum(len(each.rejections) + sum(row["is_verified"] for row in each.measurements) for each in taught)
    counts = {"n_taught": len(taught), "n_held_out": len(held_out), "n_corrections": n_checked}
    return counts | {"before": before, "after": after, "is_kept": is_kept, "path": home.models, "screen": screen}
