"""Gathers what the extractor can learn from: stored rows, each with its file's parse."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...extractors.packing import pack
from ...extractors.parse import parse
from ...extractors.training.lessons import Lesson
from ...extractors.versions import parser_for
from ...schemas.errors import PaperError
from ...schemas.home import Home
from ...schemas.settings import load_settings
from ...schemas.vocabulary import Extractor, Role
from ...warehouse.engine import Connection, Row, select
from ...warehouse.reader import connect, require_warehouse
from ..state.cache import write_once
from ..state.inputs import identify, list_files

log = logging.getLogger(__name__)


def gather_lessons(
    homes: Sequence[Home], papers: Iterable[Path | str] = (), irrelevant: Iterable[Path | str] = ()
) -> tuple[list[Lesson], list[Lesson]]:
    """Those of the homes, and those of the `irrelevant` files. The last home keeps the parses of the files given."""
    for home in homes:
        require_warehouse(home)
    given = {sha256 for sha256, _ in _parses(homes[-1], papers)}
    unwanted = [Lesson(sha256, kept.read_bytes(), Role.NOT_RELEVANT) for sha256, kept in _parses(homes[-1], irrelevant)]
    read = [lesson for home in homes for lesson in lessons_in(home)]
    if unread := given - {lesson.sha256 for lesson in read}:
        log.warning("%d of the %d papers teach nothing, as the LLM has not read those files", len(unread), len(given))
    return read, unwanted


def split_lessons(lessons: Iterable[Lesson]) -> tuple[list[Lesson], list[Lesson]]:
    """Those to learn from and those held out, in a fixed order. Of two lessons on one file, the later counts."""
    ordered = sorted({lesson.sha256: lesson for lesson in lessons}.values(), key=lambda lesson: lesson.sha256)
    return [each for each in ordered if not each.is_held_out], [each for each in ordered if each.is_held_out]


def _parses(home: Home, paths: Iterable[Path | str]) -> Iterator[tuple[str, Path]]:
    settings, files = load_settings(home), list_files(map(Path, paths))
    for n_done, path in enumerate(files):
        log.info("%s", path.name, extra={"progress": ("Parsing", n_done, len(files))})
        try:
            file = identify(path, settings.max_file_mb)
            if not (kept := home.parsed_file(file.sha256, parser_for(use_ocr=False))).exists():
                document = parse(path.read_bytes(), is_text=file.is_text, use_ocr=False, max_pages=settings.max_pages)
                write_once(home, kept, pack(document))
        except PaperError as error:
            log.warning("%s is left out: %s", path, error)
        else:
            yield file.sha256, kept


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
    rows = defaultdict(list)
    for row in select(db, query):
        rows[row[key]].append(row)
    return rows
