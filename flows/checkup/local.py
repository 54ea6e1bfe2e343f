"""The checks that need no network."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing

import duckdb

from ...llm.prices import price_of
from ...schemas.errors import AttackbaseError
from ...schemas.home import Home
from ...schemas.settings import Settings
from ...schemas.source_settings import SourceName
from ...schemas.text import counted
from ...schemas.vocabulary import Extractor
from ...warehouse.engine import FORMAT_VERSION, format_version, open_file, select
from .finding import Finding, failed, ok, warning

KEYS = {SourceName.OPENALEX: "OPENALEX_API_KEY", SourceName.SEMANTIC_SCHOLAR: "S2_API_KEY"}
_MIN_SPARE_BYTES = 100e6
_BYTES_PER_PAPER = 5e6  # a generous mean of a PDF, its parse and its replies
_TESSERACT_SECONDS = 20
_INSTALL_TESSERACT = "apt install tesseract-ocr tesseract-ocr-eng, or brew install tesseract"
_TABLES = "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = current_database()"


def check_disk(home: Home, settings: Settings) -> Finding:
    folder = next(folder for folder in (home.root, *home.root.parents) if os.path.lexists(folder))
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):  # noqa: PTH112 - Path's may raise
        return failed("disk", f"{folder} is no folder that you may write to", "Choose another with --home.")
    free = shutil.disk_usage(folder).free
    # A run changes a copy of the warehouse.
    least = _MIN_SPARE_BYTES + (home.warehouse.stat().st_size if home.warehouse.exists() else 0)
    wanted = least + settings.max_papers * _BYTES_PER_PAPER
    detail = f"{free / 1e6:,.0f} MB free in {folder}; each round of a refresh takes up to about {wanted / 1e6:,.0f} MB"
    if free >= wanted:
        return ok("disk", detail)
    return (failed if free < least else warning)("disk", detail, "Free some space, or move the home (--home).")


def check_warehouse(home: Home) -> Finding:
    """Opens the file directly, since `connect` would create or migrate it."""
    try:
        if not home.warehouse.exists():
            return ok("warehouse", f"none yet: the first command creates {home.warehouse}")
        with closing(open_file(home.warehouse, read_only=True)) as db:
            version = format_version(db, home.warehouse)
            # DuckDB verifies a block's checksum only when it reads the block.
            for table in select(db, _TABLES):
                name = ".".join('"{}"'.format(part.replace('"', '""')) for part in table.values())
                db.execute(f"SELECT max(hash(COLUMNS(*))) FROM {name}").fetchall()
            [(n_papers,)] = db.execute("SELECT count(*) FROM papers").fetchall()
    except AttackbaseError as error:
        return failed("warehouse", str(error), "Upgrade attackbase, or choose another home with --home.")
    except (duckdb.Error, OSError) as error:
        advice = "Check its permissions. If it is damaged, restore a backup, or move it away to start a new one."
        return failed("warehouse", f"{home.warehouse} cannot be read: {error}", advice)
    migration = f"; the next command migrates it from format {version}" * (version < FORMAT_VERSION)
    return ok("warehouse", f"{home.warehouse} has {counted(n_papers, 'paper')}{migration}")


def check_tesseract(settings: Settings) -> Finding:
    if not settings.ocr:
        return ok("tesseract", "not needed, as the setting ocr is off")
    if not (program := shutil.which("tesseract")):
        detail = "not installed, so scans and tables that are pictures are not read"
        return warning("tesseract", detail, f"Install it: {_INSTALL_TESSERACT}.")
    try:
        done = subprocess.run([program, "--list-langs"], capture_output=True, timeout=_TESSERACT_SECONDS, check=False)
        has_english = b"eng" in (done.stdout + done.stderr).split()
    except (OSError, subprocess.TimeoutExpired):
        has_english = False
    if has_english:
        return ok("tesseract", f"{program} reads English")
    advice = f"Check TESSDATA_PREFIX, or install it again: {_INSTALL_TESSERACT}."
    return failed("tesseract", f"{program} does not run, or lacks its English data", advice)


def check_keys(settings: Settings) -> Iterator[Finding]:
    """Whether each is set. The requests to the services tell whether they work."""
    losses = {
        SourceName.OPENALEX: "its daily budget is a tenth, and search may be paused",
        SourceName.SEMANTIC_SCHOLAR: "it throttles nearly every search",
    }
    for name, loss in losses.items():
        if name in settings.chosen_sources:
            check, advice = f"{name} key", f"Get a free key, and set {KEYS[name]}."
            has_key = getattr(settings, f"{name}_api_key")
            yield ok(check, "set") if has_key else warning(check, f"not set, so {loss}", advice)
    yield _check_llm_key(settings)
    if settings.chosen_extractor is Extractor.LLM and not price_of(settings):
        detail = f"unknown for {settings.llm_model}, so no cost is counted and max_cost is refused"
        verdict = warning if settings.max_cost is None else failed
        yield verdict("llm price", detail, "Set llm_input_price and llm_output_price.")


def _check_llm_key(settings: Settings) -> Finding:
    advice = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
    if settings.has_llm:
        return ok("llm key", "set" if settings.llm_api_key else "not set, which a server of your own may allow")
    if settings.batch:
        return ok("llm key", "not set, so requests wait for 'batch export'")
    if settings.extractor is Extractor.LLM:
        return failed("llm key", "not set, and the llm extractor is chosen", advice)
    return warning("llm key", "not set, so the less accurate rules extractor is used", advice)
