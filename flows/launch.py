"""What the commands call: each checks its input, then runs its stages, as a flow where that is due."""

from pathlib import Path
from typing import Any

from ..schemas.home import Home
from ..schemas.settings import load_settings
from ..warehouse.engine import Row
from ..warehouse.locks import hold
from . import stages
from .inputs import list_files, printable
from .orchestration import has_own_server, prefect_server
from .run import open_run


def ingest(home: Home, paths: list[Path], flags: dict[str, Any], *, remine: bool, retry_failed: bool) -> Row:
    settings, files = load_settings(home, **flags), list_files(paths)
    if has_own_server():
        with prefect_server(home):
            from . import definitions

            return definitions.ingest([printable(str(p)) for p in paths], str(home.root), flags, remine, retry_failed)
    with open_run(home, settings, "ingest") as run:
        stages.mine_paths(run, files, remine=remine, retry_failed=retry_failed)
    return run.summary


def remine(home: Home, flags: dict[str, Any], *, retry_failed: bool) -> Row:
    with open_run(home, load_settings(home, **flags), "remine") as run:
        stages.mine_again(run, retry_failed=retry_failed)
    return run.summary


def refresh(home: Home, flags: dict[str, Any]) -> Row:
    # What can be refused at once is refused before the server's slow start.
    load_settings(home, **flags)
    with hold(home, "run", "refresh", wait_seconds=1):
        pass
    with prefect_server(home):
        from . import definitions

        return definitions.refresh(str(home.root), flags)
