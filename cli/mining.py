"""The commands that mine papers."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import flows
from ..schemas.vocabulary import Extractor
from .options import HomeOption
from .views.progress import show_progress
from .views.summary import finish

commands = typer.Typer()

ExtractorOption = Annotated[
    Extractor | None, typer.Option(case_sensitive=False, help="Default: llm once a key or base URL is set, else rules.")
]
Mixed = Annotated[bool, typer.Option("--mixed", help="Send the LLM only the papers that the rules are unsure of.")]
NoStarter = Annotated[bool, typer.Option("--no-starter", help="Leave the starter data out of a new warehouse.")]
NoOcr = Annotated[bool, typer.Option("--no-ocr", help="Do not read scans and images.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes that parse papers.")]
MaxPapers = Annotated[int | None, typer.Option(min=0, help="Papers to download and mine. The rest wait.")]
MaxMinutes = Annotated[
    float | None, typer.Option(help="Mine in rounds for this long. Default: 60, or one round with --max-papers.")
]
Batch = Annotated[
    bool,
    typer.Option(
        "--batch",
        help="Submit the LLM's requests as a batch, which a later run collects. With no key, see 'batch export'.",
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done and what it would cost.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="Stop before the LLM costs more US dollars than this.")]
NoDownload = Annotated[bool, typer.Option("--no-download", help="Stop after screening: fetch no PDF.")]
Dask = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Parse papers on this Dask scheduler's workers.")]
RetryFailed = Annotated[bool, typer.Option("--retry-failed", help="Try again what failed before.")]


@commands.command()
def ingest(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(help="PDFs, text files, folders of them, and BibTeX, RIS or CSV lists.")
    ],
    extractor: ExtractorOption = None,
    mixed: Mixed = False,
    max_papers: MaxPapers = None,
    no_download: NoDownload = False,
    no_starter: NoStarter = False,
    no_ocr: NoOcr = False,
    workers: Workers = None,
    dask: Dask = None,
    remine: Annotated[
        bool, typer.Option("--remine", help="Mine again what another extractor or version read.")
    ] = False,
    retry_failed: RetryFailed = False,
    batch: Batch = False,
    dry_run: DryRun = False,
    max_cost: MaxCost = None,
    home: HomeOption = None,
) -> None:
    """Mine your own papers, or those of a reference list."""
    with show_progress():
        summary = flows.ingest(paths, home=home, retry_failed=retry_failed, remine=remine, **flags_of(context))
    finish(summary)


@commands.command()
def refresh(
    context: typer.Context,
    extractor: ExtractorOption = None,
    mixed: Mixed = False,
    max_papers: MaxPapers = None,
    no_download: NoDownload = False,
    no_starter: NoStarter = False,
    no_ocr: NoOcr = False,
    workers: Workers = None,
    dask: Dask = None,
    retry_failed: RetryFailed = False,
    batch: Batch = False,
    dry_run: DryRun = False,
    max_cost: MaxCost = None,
    max_minutes: MaxMinutes = None,
    home: HomeOption = None,
) -> None:
    """Search the sources and mine what is new."""
    with show_progress():
        summary = flows.refresh(home=home, retry_failed=retry_failed, **flags_of(context))
    finish(summary)


@commands.command()
def remine(
    context: typer.Context,
    extractor: ExtractorOption = None,
    mixed: Mixed = False,
    no_ocr: NoOcr = False,
    workers: Workers = None,
    dask: Dask = None,
    retry_failed: RetryFailed = False,
    batch: Batch = False,
    dry_run: DryRun = False,
    max_cost: MaxCost = None,
    home: HomeOption = None,
) -> None:
    """Mine again what another extractor or an older version read."""
    with show_progress():
        summary = flows.remine(home=home, retry_failed=retry_failed, **flags_of(context))
    finish(summary)


def flags_of(context: typer.Context) -> dict[str, Any]:
    """The settings that the command's flags overrule. A flag has its setting's name; `--no-ocr` is `ocr = false`."""
    from ..schemas.settings import Settings

    given = {name: value for name, value in context.params.items() if value is not None and value is not False}
    flags = {name.removeprefix("no_"): False if name.startswith("no_") else value for name, value in given.items()}
    return {name: value for name, value in flags.items() if name in Settings.model_fields}
