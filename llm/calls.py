"""A request to the model and its answer, the same for a live call and for a line of a batch file."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

Stage = Literal["extraction", "validation", "scenarios", "questions", "probe"]
Outcome = Literal["complete", "truncated", "refused", "too_long"]

# Tables of numbers take more tokens than prose does.
_CHARACTERS_PER_TOKEN = 3.3
_FRAMING_TOKENS = 200  # that a server adds around the messages and the schema


@dataclass(frozen=True)
class Request:
    stage: Stage
    prompt_version: str
    body: dict[str, Any]

    @cached_property
    def key(self) -> str:
        """Equal only for the same content, prompt, schema and model."""
        return f"{self.stage}-{hashlib.sha256(json.dumps(self.body, sort_keys=True).encode()).hexdigest()[:32]}"

    @property
    def text(self) -> str:
        """All that the model is billed for reading."""
        schema = json.dumps(self.body["response_format"]["json_schema"]["schema"], separators=(",", ":"))
        return "\n".join([schema, *(message["content"] for message in self.body["messages"])])

    @property
    def estimated_tokens(self) -> int:
        return round(len(self.text) / _CHARACTERS_PER_TOKEN)

    @property
    def max_tokens(self) -> int:
        """No token is shorter than a byte."""
        return len(self.text.encode(errors="replace")) + _FRAMING_TOKENS


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    content: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    is_batch: bool = False
    cache_write_tokens: int = 0  # those of the input that the server stored, at a higher price


def _token_count(stated: Any) -> int | None:
    """An impossible count is unknown. It would lift `max_cost`, or not fit the warehouse."""
    return int(stated) if stated is not None and 0 <= float(stated) < 2**31 else None


def read_completion(body: Any, *, is_batch: bool) -> Answer:
    """Raises ValueError if `body` is no chat completion."""
    try:
        choice, usage = body["choices"][0], body.get("usage") or {}
        message, ending = choice["message"], choice.get("finish_reason")
        content = message.get("refusal") or message.get("content") or ""
        tokens = [_token_count(usage.get(name)) for name in ("prompt_tokens", "completion_tokens")]
        n_written = _token_count((usage.get("prompt_tokens_details") or {}).get("cache_write_tokens")) or 0
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise ValueError("the reply is no chat completion") from error
    is_refused = message.get("refusal") or ending == "content_filter"
    outcome = "refused" if is_refused else "truncated" if ending == "length" else "complete"
    return Answer(outcome, str(content), tokens[0], tokens[1], is_batch, n_written)
