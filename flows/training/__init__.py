"""The command that retrains the keyless extractor and the screen from warehouses."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...extractors import rules
from ...extractors.packing import pack
from ...extractors.parse import parse
from ...extractors.rules.models import load_models, pack_models
from ...extractors.training.exam import examine
from ...extractors.training.lessons import Lesson
from ...schemas.errors import AttackbaseError, PaperError, UsageError
from ...schemas.files import write_atomically
from ...schemas.home import Home
from ...schemas.settings import load_settings
from ...schemas.vocabulary import Extractor, Role
from ...warehouse.engine import Connection, Row
from ...warehouse.locks import hold
from ...warehouse.reader import connect, require_warehouse
from ..state.inputs import identify, list_files
from .screen import train_screen

log = logging.getLogger(__name__)

_LEAST_HELD_OUT = 5


def train(
    *,
    home: Home | Path | str | None = None,
    also: Iterable[Path | str] = (),
    irrelevant: Iterable[Path | str] = (),
    seed: int = 0,
) -> dict[str, Any]:
    """Trains the rules extractor's models, and puts them to use in this home unless the present ones do better.

    `also` names further homes to learn from, and `irrelevant` files or folders of papers that run no attack.
    The screen is trained too. If the papers suffice for it alone, the result has only `screen` and `is_kept`.
    """
    if not all(map(find_spec, ("lightgbm", "scipy"))):
        raise AttackbaseError(
            'training needs the extra "train". In the attackbase checkout, run: pip install ".[train]"'
        )
    from ...extractors.training.course import train_models

    home = Home.locate(home)
    present = load_models(home.models.read_bytes() if home.models.exists() else None)
    others, unwanted = list(map(Home.locate, also)), list(_irrelevant(home, irrelevant))
    found = [*unwanted, *(lesson for each in (*others, home) for lesson in lessons_in(each))]
    screen = train_screen(home, others, [lesson.packed_document for lesson in unwanted], seed)
    lessons = sorted({lesson.sha256: lesson for lesson in found}.values(), key=lambda lesson: lesson.sha256)
    held_out, taught = (
        [each for each in lessons if each.is_held_out],
        [each for each in lessons if not each.is_held_out],
    )
    if len(held_out) < _LEAST_HELD_OUT or not any(lesson.measurements for lesson in taught):
        error = UsageError(
            f"found {len(lessons)} papers to learn from. {len(held_out)} of them can test the result, which takes "
            f"{_LEAST_HELD_OUT}: mine more with the llm extractor, or name other homes with --also"
        )
        if not screen:
            raise error
        log.warning("The extractor stays as it is: %s", error)
        return {"screen": screen, "is_kept": screen["is_kept"]}
    models = train_models(taught, held_out, seed)
    before, after = (examine(partial(rules.read, models=each), held_out) for each in (present, models))
    if is_kept := after["score"] >= before["score"]:
        with hold(home, "run", "train", wait_seconds=600):  # a run must not change models halfway
            write_atomically(home.models, pack_models(models))
    n_checked = sum(len(each.rejections) + sum(row["is_verified"] for row in each.measurements) for each in taught)
    counts = {"n_taught": len(taught), "n_held_out": len(held_out), "n_corrections": n_checked}
    return counts | {"before": before, "after": after, "is_kept": is_kept, "path": home.models, "screen": screen}


def _irrelevant(home: Home, paths: Iterable[Path | str]) -> Iterator[Lesson]:
    settings, given = load_settings(home), list(map(Path, paths))
    for path in list_files(given) if given else ():
        try:
            file = identify(path, settings.max_file_mb)
            document = parse(path.read_bytes(), is_text=file.is_text, use_ocr=False, max_pages=settings.max_pages)
        except PaperError as error:
            raise UsageError(f"{path}: {error}") from error
        yield Lesson(file.sha256, pack(document), Role.NOT_RELEVANT)


def lessons_in(home: Home) -> Iterator[Lesson]:
    """The files that the LLM has read or the user has corrected, where the home still has their parse."""
    require_warehouse(home)
    with connect(home) as db:
        attacks = _by("paper_id", db, "FROM attacks ORDER BY ALL")
        numbers = _by(
            "sha256",
            db,
            "FROM measurements WHERE NOT is_plotted AND (extractor = 'llm' OR is_verified) ORDER BY measurement_id",
        )
        rejections = _by(
            "sha256", db, "FROM corrections WHERE is_rejection AND printed IS NOT NULL AND status = 'applied'"
        )
        files = _by("sha256", db, "FROM extractions WHERE NOT is_supplement")
    for sha256, (file, *_) in files.items():
        is_whole = file["extractor"] == Extractor.LLM
        parses = [
            home.parsed_file(sha256, file["parser_version"] or ""),
            *sorted(home.parsed.glob(f"*/{sha256}.json.gz")),
        ]
        parse = next(filter(Path.exists, parses), None)
        if parse and (is_whole or numbers[sha256] or rejections[sha256]):
            rows = attacks[file["paper_id"]], numbers[sha256], rejections[sha256]
            yield Lesson(sha256, parse.read_bytes(), Role(file["role"]), *rows, is_whole=is_whole)


def _by(key: str, db: Connection, query: str) -> dict[str, list[Row]]:
    cursor = db.execute(query)
    names, rows = [column[0] for column in cursor.description], defaultdict(list)
    for values in cursor.fetchall():
        row = dict(zip(names, values, strict=True))
        rows[row[key]].append(row)
    return rows
