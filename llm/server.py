"""The connection to an OpenAI-compatible server, which live calls and batches share."""

from typing import Any, Self

import openai

from ..schemas.errors import UsageError
from ..schemas.settings import Settings
from ..schemas.text import plain

_CONNECT_SECONDS = 10.0
_MAX_MESSAGE_LENGTH = 200


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._key = settings.llm_api_key.get_secret_value().strip() if settings.llm_api_key else ""
        if not all(" " < character <= "~" for character in self._key):
            raise UsageError("the API key holds a space, a line break or an invisible character: copy it again")
        if "?" in (settings.llm_base_url or ""):
            raise UsageError("llm_base_url cannot have a query: put the key in OPENAI_API_KEY")
        # Its own retries would also repeat a spent quota. A local server wants no key, but the client does.
        # Its read time-out starts again with every byte, so callers set a deadline of their own.
        self._openai = openai.AsyncOpenAI(
            api_key=self._key or "none",
            base_url=settings.llm_base_url,
            max_retries=0,
            timeout=openai.Timeout(None, connect=min(_CONNECT_SECONDS, settings.llm_seconds / 2)),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._openai.close()

    @property
    def _unreachable(self) -> str:
        return f"the LLM server at {self._openai.base_url.host} cannot be reached"

    def _said(self, error: Any) -> str:
        """An error's message, on one line."""
        message = error.get("message") or error.get("code") if isinstance(error, dict) else None
        return plain(self._redacted(str(message or error)))[:_MAX_MESSAGE_LENGTH]

    def _redacted(self, text: str) -> str:
        # Keys for local servers are often a word such as "ollama", which is no secret and may stand in a paper.
        return text.replace(self._key, "[key]") if len(self._key) > 8 else text
