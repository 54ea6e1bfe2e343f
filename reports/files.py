"""Checks the name of a file that a report may replace, and replaces it."""

import uuid
from contextlib import suppress
from pathlib import Path

from ..schemas.errors import AttackbaseError, UsageError


def output_path(path: Path | str, what: str, *suffixes: str) -> Path:
    """Only a file of the right kind may be replaced, so that a slip never costs the warehouse or a paper."""
    path = Path(path).expanduser().absolute()
    if path.resolve().suffix.lower() not in suffixes or path.is_dir():
        raise UsageError(f"{what} is one file whose name ends in {suffixes[0]}, and {path} is not")
    return path


def replace_file(path: Path, text: str) -> None:
    """A reader of the path sees the old text or the new one."""
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(text, encoding="utf-8", errors="replace", newline="\n")
        partial.replace(target)
    except OSError as error:
        raise AttackbaseError(f"could not write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
