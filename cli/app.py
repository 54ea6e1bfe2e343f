"""Joins the commands into one program, and turns failures into a message and an exit status.

Commands import what they need when they run, so that those that only read start quickly.
"""

import os
import signal
import sys
from typing import Annotated

import typer

from ..schemas.errors import AttackbaseError, UsageError
from . import batch, demo, inspection, mining, querying
from .options import HomeOption
from .output import plain

app = typer.Typer(
    help="Mine the adversarial-ML literature into a DuckDB warehouse of traceable attack results.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in (demo, mining, batch, inspection, querying):
    app.add_typer(group.commands)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"attackbase {version('attackbase')}")
        raise typer.Exit


@app.callback()
def _common(
    home: HomeOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    # --home works before the command's name as well as after it.
    if home:
        os.environ["ATTACKBASE_HOME"] = str(home)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportAttributeAccessIssue]
    try:
        app()
    except Exception as error:
        if os.environ.get("ATTACKBASE_DEBUG"):
            raise
        print(f"error: {plain(_describe(error), keep_lines=True)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _describe(error: Exception) -> str:
    if isinstance(error, AttackbaseError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error} (ATTACKBASE_DEBUG=1 shows where)"
