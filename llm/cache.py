"""The LLM's answers in the home, by their request's key, so that none is paid for twice."""

import json
import logging
from dataclasses import asdict
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from ..schemas.errors import AttackbaseError
from ..schemas.files import write_atomically
from ..schemas.home import Home
from .calls import Answer

log = logging.getLogger(__name__)

# Of the file around a reply; format 1 may lack its number. The reply's own schema is part of its request's key.
_ANSWER_FORMAT = 1
_ANSWER = TypeAdapter(Answer)


def write_answer(home: Home, request_key: str, answer: Answer) -> None:
    content = json.dumps({"format": _ANSWER_FORMAT, **asdict(answer)}).encode()
    write_atomically(home.reply_file(request_key), content, home.scratch)
    home.failure_mark(request_key).unlink(missing_ok=True)


def read_answer(home: Home, request_key: str) -> Answer | None:
    """None also for a damaged file, so that its request is sent again and the file replaced."""
    path = home.reply_file(request_key)
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if (number := fields.pop("format", 1)) > _ANSWER_FORMAT:
            raise AttackbaseError(f"{path} has format {number}, from a newer attackbase: upgrade this one")
        return _ANSWER.validate_python(fields)
    except (ValueError, TypeError, AttributeError):
        _warn_once(path)
        return None


@cache
def _warn_once(path: Path) -> None:
    log.warning("%s is damaged, so its request is pending again", path)
