"""The shell of every report: one file that fetches nothing, in which all values are escaped."""

import base64
import hashlib
import re
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..schemas.errors import AttackbaseError, UsageError
from . import wording

_TEMPLATES = Path(__file__).with_name("templates")
_SUFFIXES = (".html", ".htm")
# Control characters, and the marks that reverse the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def page_path(path: Path | str) -> Path:
    """Only an HTML file may be replaced, so that a slip never costs the warehouse or a paper."""
    path = Path(path).expanduser().absolute()
    if path.resolve().suffix.lower() not in _SUFFIXES or path.is_dir():
        raise UsageError(f"a report is one file whose name ends in .html, and {path} is not")
    return path


def render(template: str, **values: Any) -> Markup:
    return Markup(_environment().get_template(template).render(values))


def write_page(path: Path, template: str, **values: Any) -> None:
    """Renders a template that extends base.html. A reader of the path sees the old page or the new one."""
    script = (_TEMPLATES / "search.js").read_text(encoding="utf-8")
    html = render(
        template,
        made_at=datetime.now(UTC),
        version=version("attackbase"),
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        **values,
    )
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(html, encoding="utf-8", errors="replace", newline="\n")
        partial.replace(target)
    except OSError as error:
        raise AttackbaseError(f"could not write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(label=wording.label, percent=wording.percent, counted=wording.counted)
    return environment


def _printable(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return _UNPRINTABLE.sub("\ufffd", value)
    return "" if value is None else value
