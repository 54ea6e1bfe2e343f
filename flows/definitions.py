"""The Prefect flows. They are thin: resume state lives in the warehouse, and each task is a whole stage.

Parameters are shown in Prefect's UI, so they hold flags only. Keys are read from the environment inside the flow.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from ..schemas.home import Home
from ..schemas.settings import load_settings
from . import stages
from .downloads import download_papers
from .harvest import search_sources
from .inputs import list_files
from .run import open_run

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@flow(name="attackbase-refresh", persist_result=False)
def refresh(home: str | None = None, flags: dict[str, Any] | None = None) -> dict[str, Any]:
    """Searches the sources, downloads what is new, mines it and loads it."""
    folder = Home.locate(home)
    with open_run(folder, load_settings(folder, **flags or {}), "refresh") as run:
        _as_task(search_sources, run)
        _as_task(download_papers, run)
        _as_task(stages.mine_waiting, run)
    return run.summary


@flow(name="attackbase-ingest", persist_result=False)
def ingest(
    paths: list[str],
    home: str | None = None,
    flags: dict[str, Any] | None = None,
    remine: bool = False,
    retry_failed: bool = False,
) -> dict[str, Any]:
    """Mines files and folders."""
    folder = Home.locate(home)
    files = list_files(map(Path, paths))
    with open_run(folder, load_settings(folder, **flags or {}), "ingest") as run:
        _as_task(stages.mine_paths, run, files, remine=remine, retry_failed=retry_failed)
    return run.summary


def _as_task(stage: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    # A closure, so that Prefect does not walk and copy the arguments.
    name = stage.__name__.replace("_", "-")
    return task(name=name, cache_policy=NO_CACHE, persist_result=False)(lambda: stage(*args, **kwargs))()
