"""The checks that each send one request."""

import math
import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from ...llm.blocking import run_blocking
from ...llm.budget import Budget, OverBudgetError
from ...llm.calls import Answer, Request
from ...llm.formats import response_format
from ...schemas.errors import AttackbaseError, UsageError
from ...schemas.settings import Settings
from ...schemas.vocabulary import Extractor
from ...sources.protocol import FailureKind, SourceError
from ...sources.services import Service, is_any_reachable
from ..orchestration.server import has_own_server
from ..workers.dask import check_cluster
from .finding import Finding, failed, ok, warning
from .local import KEYS

_LLM_SECONDS, _LLM_REPLY_TOKENS = 60, 200
_SOURCE_ADVICE = {
    FailureKind.UNREACHABLE: "Check the network, HTTPS_PROXY and the setting {name}_url.",
    FailureKind.BLOCKED: "{key}Try later, or from another network. Else remove it from the setting sources.",
    FailureKind.OUT_OF_BUDGET: "Nothing is broken: a refresh goes on when the budget is renewed.",
    FailureKind.PARTIAL: "Try later; a refresh asks again for what is missing.",
    FailureKind.FAILED: "Check the setting {name}_url, or try later. Else remove it from the setting sources.",
}


class _Probe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    is_ready: bool


def check_source(service: Service, settings: Settings) -> Finding:
    name = service.name.value
    try:
        service.probe(settings)
    except UsageError as error:
        return failed(name, str(error), "Correct the setting.")
    except SourceError as error:
        # A refresh waits these out, where this one request does not.
        is_passing = error.kind in (FailureKind.OUT_OF_BUDGET, FailureKind.PARTIAL) or "throttled" in error.message
        key = f"Check {KEYS[service.name]}. " if service.name in KEYS else ""
        advice = _SOURCE_ADVICE[error.kind].format(name=name, key=key)
        return (warning if is_passing else failed)(name, error.message, advice)
    return ok(name, f"{urlsplit(service.url(settings)).hostname} answers")


def check_llm(settings: Settings) -> Iterator[Finding]:
    if not settings.has_llm or settings.chosen_extractor is not Extractor.LLM:
        return
    brief = {"llm_seconds": min(settings.llm_seconds, _LLM_SECONDS), "llm_max_reply_tokens": _LLM_REPLY_TOKENS}
    settings = settings.model_copy(update=brief)
    yield _check_model(settings)
    if settings.batch and settings.llm_api_key:
        try:
            run_blocking(_list_batches(settings))
        except AttackbaseError as error:
            yield failed("llm batch", str(error), "Turn the setting batch off, or use 'batch export'.")
        else:
            yield ok("llm batch", "the server has a Batch API")


def check_webhook(settings: Settings) -> Iterator[Finding]:
    """Nothing is posted, since people may read the channel. Its address is a secret."""
    if settings.webhook_url:
        if is_any_reachable([settings.webhook_url.get_secret_value()]):
            yield ok("webhook", "its host accepts a connection; nothing was posted")
        else:
            yield failed("webhook", "its host cannot be reached", "Check the network and the setting webhook_url.")


def check_orchestration(settings: Settings) -> Iterator[Finding]:
    if has_own_server():
        url = os.environ["PREFECT_API_URL"]
        if url.startswith(("http://", "https://")) and is_any_reachable([url]):
            yield ok("prefect", f"{urlsplit(url).hostname} accepts a connection")
        else:
            yield failed(
                "prefect", "PREFECT_API_URL cannot be reached", "Start it, or unset that for a private server."
            )
    if settings.dask:
        try:
            check_cluster(settings)
        except AttackbaseError as error:
            yield failed("dask", str(error), "Start or update the cluster, or remove the setting dask.")
        else:
            yield ok("dask", "the scheduler answers, and no worker has another version")


def _check_model(settings: Settings) -> Finding:
    """A real call, since only that shows whether the quota, the model and its parameters work."""
    try:
        answer = run_blocking(_ask(settings))
    except OverBudgetError:
        return warning("llm", "not asked, as max_cost allows no call", "Raise the setting max_cost.")
    except AttackbaseError as error:
        advice = "Check OPENAI_API_KEY, the account, and the settings llm_base_url, llm_model and llm_limit_parameter."
        return (warning if "throttling" in str(error) else failed)("llm", str(error), advice)
    if answer.outcome == "truncated":  # it may spend so few tokens on reasoning alone
        return ok("llm", f"{settings.llm_model} answers")
    try:
        _Probe.model_validate_json(answer.content)
    except ValidationError:
        detail = f"{settings.llm_model} answers, but not in the JSON schema that it was given"
        return warning("llm", detail, "Use a server and model that enforce JSON schemas.")
    return ok("llm", f"{settings.llm_model} answers, and follows a JSON schema")


async def _ask(settings: Settings) -> Answer:
    from ...llm.client import Client  # it imports openai

    body = {
        "model": settings.llm_model,
        "messages": [{"role": "user", "content": "Are you ready?"}],
        "response_format": response_format(_Probe),
        settings.llm_limit_parameter: settings.llm_max_reply_tokens,
    }
    async with Client(settings, Budget(settings), attempts=1) as client:
        return await client.ask(Request("probe", "", body))


async def _list_batches(settings: Settings) -> None:
    from ...llm.batch_client import BatchClient

    async with BatchClient(settings) as client:
        await client.find("", uploaded_at=math.inf)  # which reads the first page only
