"""The warehouse is never edited in place: a change is made on a copy, which is renamed over the published file."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from ..schemas.errors import AttackbaseError
from ..schemas.home import Home
from .engine import FORMAT_VERSION, Connection, format_version, open_file
from .layout import create_layout, derive
from .locks import hold
from .migrations import migrate
from .starter import load_starter

_LOCK_WAIT_SECONDS = 120
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def edit(home: Home, command: str) -> Iterator[Connection]:
    """All that is done on the connection is published together, or none of it."""
    with hold(home, "publish", command, _LOCK_WAIT_SECONDS):
        folder = home.draft
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        draft = folder / "draft.duckdb"
        try:
            with _open_draft(home, draft) as db:
                db.execute("BEGIN")
                yield db
                derive(db)
                db.execute("COMMIT")
                # Closing would checkpoint too, but it swallows a full disk.
                db.execute("CHECKPOINT attacks")
            _publish(draft, home.warehouse)
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException, OSError) as error:
            raise AttackbaseError(f"could not write {home.warehouse}, which is unchanged: {error}") from error
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def create(home: Home, command: str, *, with_starter: bool) -> None:
    with edit(home, command) as db:
        # Another process may have made the warehouse while this one waited for the lock.
        if with_starter and not home.warehouse.exists():
            load_starter(db)


def _open_draft(home: Home, draft: Path) -> Connection:
    if not home.warehouse.exists():
        with open_file(draft, read_only=False) as db:
            create_layout(db)
            db.execute("CHECKPOINT attacks")
        return open_file(draft, read_only=False)
    with open_file(home.warehouse, read_only=True) as published:
        is_current = format_version(published, home.warehouse) == FORMAT_VERSION
    if is_current:
        shutil.copyfile(home.warehouse, draft)
    else:
        migrate(shutil.copyfile(home.warehouse, draft.with_stem("earlier")), draft)
    return open_file(draft, read_only=False)


def _publish(draft: Path, published: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    # Read-only, so that no client locks the file or stores a table there that the next publish would drop.
    draft.chmod((published if published.exists() else draft).stat().st_mode & ~_WRITE_BITS)
    # A log left by a client that wrote all the same belongs to the old file, and would be replayed into the new one.
    published.with_name(f"{published.name}.wal").unlink(missing_ok=True)
    _replace(draft, published)


@retry(retry=retry_if_exception_type(PermissionError), stop=stop_after_delay(30), wait=wait_fixed(1), reraise=True)
def _replace(draft: Path, published: Path) -> None:
    if os.name == "nt" and published.exists():
        # Windows replaces no file that is read-only, or that a reader has open.
        published.chmod(stat.S_IWRITE)
    draft.replace(published)
