"""The commands that show the warehouse's status and papers."""

import random
from pathlib import Path
from typing import Annotated

import typer

from .. import flows
from ..schemas.errors import UsageError
from .options import HomeOption, JsonOption
from .views.output import print_json, say
from .views.progress import show_progress
from .views.records import print_paper, print_sample
from .views.status import print_status

commands = typer.Typer()


@commands.command()
def status(
    n_next: Annotated[int, typer.Option("--next", min=0, help="List this many of the next downloads, and why.")] = 0,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show runs, failures and what waits."""
    (print_json if as_json else print_status)(flows.read_status(home=home, n_next=n_next))


@commands.command("update-starter")
def update_starter(home: HomeOption = None) -> None:
    """Take this release's starter data. Mined rows, own results and corrections stay."""
    with show_progress():
        done = flows.update_starter(home=home)
    say(f"Starter data {done['version']}: {done['n_papers']:,} papers, {done['n_new']:,} of them new.")


@commands.command()
def show(
    paper: Annotated[str | None, typer.Argument(help="An id, DOI, arXiv id, file name or part of a title.")] = None,
    pdf: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the PDF with the numbers highlighted.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Show this many random records instead.")] = None,
    seed: Annotated[int | None, typer.Option(help="Repeat an earlier sample.")] = None,
    home: HomeOption = None,
) -> None:
    """Show a paper's records with their sources, or a sample to audit."""
    from .. import warehouse

    if (paper is None) == (sample is None) or (pdf and sample):
        raise UsageError("give either a paper, with --pdf if you like, or --sample N")
    if paper is None:
        seed = random.randrange(1_000_000) if seed is None else seed
        print_sample(warehouse.read_sample(sample or 0, seed=seed, home=home), seed)
        return
    print_paper(warehouse.read_paper(paper, home=home))
    for path in flows.write_highlights(paper, pdf, home=home) if pdf else ():
        say(f"\nWrote {path}: undefended results are yellow, defended ones blue.")
