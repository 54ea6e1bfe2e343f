"""What the model must reply. The strict JSON schemas are made from these models."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ...schemas.reading import Attack, CleanCells, Scale
from ...schemas.vocabulary import Defence, Metric, Role


class _Reply(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Cells(_Reply):
    table: int
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    number: int


class Words(_Reply):
    """A model miscounts the numbers in a sentence, so it quotes one. The quote is only ever used to find it."""

    sentence: int
    printed: str


class Pick(_Reply):
    attack: int
    at: Cells | Words
    metric: Metric
    scale: Scale
    clean: CleanCells | Words | None
    defence: Defence
    method: str | None
    target_model: str | None
    dataset: str | None


class Extraction(_Reply):
    role: Role
    attacks: tuple[Attack, ...]
    selections: tuple[Pick, ...]


Verdict = Literal["confirm", "correct", "reject"]


class AttackVerdict(_Reply):
    index: int
    reason: str
    verdict: Verdict
    replacement: Attack | None


class PickVerdict(_Reply):
    index: int
    reason: str
    verdict: Verdict
    replacement: tuple[Pick, ...]


class Validation(_Reply):
    role_reason: str
    role: Role
    attacks: tuple[AttackVerdict, ...]
    selections: tuple[PickVerdict, ...]


def response_format(model: type[BaseModel]) -> dict[str, Any]:
    schema = _strict(model.model_json_schema())
    return {"type": "json_schema", "json_schema": {"name": model.__name__.lower(), "strict": True, "schema": schema}}


def _strict(node: Any) -> Any:
    """Strict mode wants every field required and no defaults. Titles and descriptions would only cost tokens."""
    if isinstance(node, list):
        return [_strict(item) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {key: _strict(value) for key, value in node.items() if key not in ("title", "description", "default")}
    return kept | {"required": list(kept["properties"])} if "properties" in kept else kept
