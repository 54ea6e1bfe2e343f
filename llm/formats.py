"""The strict JSON schema that a reply must follow."""

from functools import cache
from typing import Any

from pydantic import BaseModel


@cache
def response_format(model: type[BaseModel]) -> dict[str, Any]:
    """Shared, so not to be changed: every look at a queued paper builds its requests anew."""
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
