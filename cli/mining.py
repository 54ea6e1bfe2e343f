"""The commands that mine papers."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..schemas.home import Home
from ..schemas.vocabulary import Extractor
from .options import HomeOption
from .output import counted, say

commands = typer.Typer()

EXIT_PARTIAL = 3

ExtractorOption = Annotated[
    Extractor | None, typer.Option(case_sensitive=False, help="The extractor that reads papers.")
]
NoStarter = Annotated[bool, typer.Option("--no-starter", help="Leave the starter data out of a new warehouse.")]
NoOcr = Annotated[bool, typer.Option("--no-ocr", help="Do not read scans and images.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes that parse papers.")]
RetryFailed = Annotated[bool, typer.Option("--retry-failed", help="Try again the files that failed before.")]


@commands.command()
def ingest(
    paths: Annotated[list[Path], typer.Argument(help="PDFs, text files and folders of them.")],
    extractor: ExtractorOption = None,
    no_starter: NoStarter = False,
    no_ocr: NoOcr = False,
    workers: Workers = None,
    remine: Annotated[bool, typer.Option("--remine", help="Mine again those that an older version read.")] = False,
    retry_failed: RetryFailed = False,
    home: HomeOption = None,
) -> None:
    """Mine your own papers."""
    from ..flows import launch
    from .progress import show_progress

    flags = _flags(extractor=extractor, workers=workers, no_starter=no_starter, no_ocr=no_ocr)
    with show_progress():
        summary = launch.ingest(Home.locate(home), paths, flags, remine=remine, retry_failed=retry_failed)
    finish(summary)


@commands.command()
def refresh(
    extractor: ExtractorOption = None,
    max_papers: Annotated[int | None, typer.Option(min=0, help="Papers to download and mine. The rest wait.")] = None,
    no_starter: NoStarter = False,
    no_ocr: NoOcr = False,
    workers: Workers = None,
    home: HomeOption = None,
) -> None:
    """Search the sources and mine what is new."""
    from ..flows import launch
    from .progress import show_progress

    flags = _flags(extractor=extractor, max_papers=max_papers, workers=workers, no_starter=no_starter, no_ocr=no_ocr)
    with show_progress():
        summary = launch.refresh(Home.locate(home), flags)
    finish(summary)


@commands.command()
def remine(
    extractor: ExtractorOption = None,
    no_ocr: NoOcr = False,
    workers: Workers = None,
    retry_failed: RetryFailed = False,
    home: HomeOption = None,
) -> None:
    """Mine again what another extractor or an older version read."""
    from ..flows import launch
    from .progress import show_progress

    with show_progress():
        flags = _flags(extractor=extractor, workers=workers, no_ocr=no_ocr)
        summary = launch.remine(Home.locate(home), flags, retry_failed=retry_failed)
    finish(summary)


def _flags(**given: Any) -> dict[str, Any]:
    """The settings that the flags overrule: `--no-ocr` becomes `ocr = false`."""
    switched_off = {
        name.removeprefix("no_"): False for name, value in given.items() if name.startswith("no_") and value
    }
    return switched_off | {n: value for n, value in given.items() if not n.startswith("no_") and value is not None}


def describe_run(run: dict[str, Any]) -> str:
    parts = [
        run["n_found"] and f"{counted(run['n_found'], 'new paper')} found",
        run["n_mined"] and f"{counted(run['n_mined'], 'file')} mined",
        run["n_mined"] and f"{counted(run['n_measurements'], 'measurement')} loaded",
        run["n_quarantined"] and f"{counted(run['n_quarantined'], 'row')} quarantined",
        run["n_known"] and f"{counted(run['n_known'], 'file')} already known",
        run["n_failed"] and f"{run['n_failed']} failed",
    ]
    return ", ".join(filter(None, parts)) or "nothing new"


def finish(summary: dict[str, Any]) -> None:
    say(f"{describe_run(summary).capitalize()}.")
    if summary["n_failed"]:
        say("'attackbase status' lists the failures and their causes.")
        raise typer.Exit(EXIT_PARTIAL)
