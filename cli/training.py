"""The command that retrains the rules extractor and the screen."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import flows
from .options import HomeOption, JsonOption
from .views.output import print_json, print_table, say
from .views.progress import show_progress

commands = typer.Typer()


@commands.command()
def train(
    also: Annotated[list[Path] | None, typer.Option(metavar="HOME", help="Learn from this home too.")] = None,
    papers: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A file or folder of the starter data's PDFs.")
    ] = None,
    irrelevant: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A file or folder of papers that run no attack.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same papers and seed give the same models.")] = 0,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Teach the rules extractor and the screen from the LLM's readings and your corrections."""
    with show_progress():
        outcome = flows.train(home=home, also=also or (), papers=papers or (), irrelevant=irrelevant or (), seed=seed)
    if as_json:
        print_json(outcome)
    else:
        _show_screen(outcome["screen"])
    if not as_json and "before" in outcome:
        say("Learned from {n_taught} papers and {n_corrections} corrected numbers.".format(**outcome))
        rows = [(name, f"{value:.3f}", f"{outcome['after'][name]:.3f}") for name, value in outcome["before"].items()]
        print_table((f"on {outcome['n_held_out']} other papers", "present", "new"), rows, right=("present", "new"))
        if outcome["is_kept"]:
            say(f"The new models are in {outcome['path']}. 'attackbase remine --extractor rules' applies them.")
        else:
            say("The new models are worse, so the present ones stay.")
    if not outcome["is_kept"]:
        raise typer.Exit(4)


def _show_screen(screen: dict[str, Any] | None) -> None:
    if not screen:
        say("The screen stays as it is: there are too few papers on topic, or too few others.")
        return
    names = {
        "shipped": "shipped",
        "cross_validated": "new, cross-validated",
        "present": "present",
        "new": "new, trained on all",
    }
    headers = ("screen", f"keeps of {screen['n_on_topic']} on topic", f"passes of {screen['n_other']} others")
    rows = [(name, *(f"{share:.3f}" for share in screen[key].values())) for key, name in names.items()]
    print_table(headers, rows, right=headers[1:])
    if screen["is_kept"]:
        say(f"The new screen is in {screen['path']}. The next 'attackbase refresh' screens all papers again.")
    else:
        say("The new screen is worse, so the present one stays.")
