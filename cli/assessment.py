"""The command that ranks a system's risks."""

from pathlib import Path
from typing import Annotated

import typer

from ..schemas.errors import UsageError
from .options import HomeOption, JsonOption

commands = typer.Typer()


@commands.command()
def assess(
    profiles: Annotated[list[Path], typer.Argument(metavar="PROFILE...", help="Files written by 'profile'.")],
    explain: Annotated[
        str | None,
        typer.Option(metavar="RISK", help="Show why a rank, family or attack scores as it does, or was ruled out."),
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every variant, ruled-out attack and change.")] = False,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="QUESTION=ANSWER", help="What if? May be repeated.")
    ] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="What if the model is trained on attacks too?")] = False,
    formulas: Annotated[
        str, typer.Option(metavar="NAME", help="'corrected', or 'paper' for FRAME's as published.")
    ] = "corrected",
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Rank the risks of one or more profiles in one list."""
    from ..scoring import risk
    from ..scoring.risk.serial import as_json as assessment_as_json
    from .explanations import print_explanation
    from .output import print_json
    from .risks import print_assessment

    if as_json and explain is not None:
        raise UsageError("--json already holds every explanation: leave out --explain or --json")
    overrides = _overrides(settings or [])
    assessment = risk.assess(*profiles, formulas=formulas, retrain=retrain, overrides=overrides, home=home)
    if as_json:
        print_json(assessment_as_json(assessment))
    elif explain is not None:
        print_explanation(assessment, explain)
    else:
        print_assessment(assessment, show_all)


def _overrides(settings: list[str]) -> dict[str, str]:
    from ..scoring.risk.questionnaire import echo, find_question

    overrides = {}
    for setting in settings:
        typed, equals, answer = setting.partition("=")
        if not equals:
            raise UsageError(f"--set takes QUESTION=ANSWER, such as query_volume=tens, not {echo(setting)}")
        name = find_question(typed).id
        if name in overrides:
            raise UsageError(f"--set gives {name} twice")
        overrides[name] = answer
    return overrides
