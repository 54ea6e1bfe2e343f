"""`doctor`: checks of this machine and of the configured services, each with what to do about it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...schemas.errors import AttackbaseError
from ...schemas.home import Home
from ...schemas.rows import Rows
from ...schemas.settings import load_settings
from ...sources.services import chosen_services
from . import local, remote
from .finding import failed, ok


def doctor(*, home: Home | Path | str | None = None, **flags: Any) -> Rows:
    """One row for each `check`, with its `status` (ok, warning or failed), `detail` and `advice`.

    It sends one small request to each configured service, and changes nothing. `flags` override settings.
    """
    home = Home.locate(home)
    try:
        settings = load_settings(home, **flags)
    except (AttackbaseError, OSError) as error:
        broken = failed("settings", str(error), "Correct it, and run doctor again: no service was asked.")
        return Rows(map(asdict, [broken, local.check_warehouse(home)]))
    findings = [
        ok(
            "settings",
            f"read from {home.settings}" if home.settings.exists() else f"the home has no {home.settings.name}",
        ),
        local.check_disk(home, settings),
        local.check_warehouse(home),
        local.check_tesseract(settings),
        *local.check_keys(settings),
    ]
    with ThreadPoolExecutor() as threads:
        sources = threads.map(lambda service: remote.check_source(service, settings), chosen_services(settings))
        others = [*remote.check_llm(settings), *remote.check_webhook(settings), *remote.check_orchestration(settings)]
        return Rows(map(asdict, [*findings, *sources, *others]))
