"""The command that shows the whole pipeline."""

import os
import shlex
import shutil

import typer

from ..schemas.home import Home
from .options import HomeOption
from .output import percent, print_table, say
from .records import print_record
from .summary import finish

commands = typer.Typer()

_RECORDS = """
    SELECT paper_id, title, family, knowledge, domain, mode, success_rate
    FROM attack_records JOIN papers USING (paper_id) ORDER BY title, knowledge, mode
"""


@commands.command()
def demo(home: HomeOption = None) -> None:
    """Run the pipeline offline on fictional papers, in a home of its own."""
    from ..flows.demo import run_demo
    from ..warehouse import connect
    from ..warehouse.engine import select
    from ..warehouse.lookup import records_of
    from .progress import show_progress

    say("These papers are fictional: they were made for this demo, and stay out of your warehouse.")
    if not shutil.which("tesseract"):
        say("Tesseract is not installed, so the scanned paper is left out.")
    with show_progress():
        demo_home, summary = run_demo(Home.locate(home))
    finish(summary)
    with connect(demo_home) as db:
        records = select(db, _RECORDS)
        example = records_of(db, records[0]["paper_id"])[0]
    say("\nAttack records")
    print_table(
        ["paper", "family", "knowledge", "domain", "mode", "success"],
        [
            (r["title"], r["family"], r["knowledge"], r["domain"], r["mode"], percent(r["success_rate"]))
            for r in records
        ],
        right={"success"},
    )
    say("\nEach number leads back to where it was printed. The first record:")
    print_record(example)
    program = "attackbase" if shutil.which("attackbase") else os.environ.get("ATTACKBASE_LAUNCHER", "attackbase")
    in_demo = f"{program} --home {shlex.quote(str(demo_home.root))}"
    say("\nTry next")
    say(f"  {in_demo} show {example['paper_id']} --pdf highlighted.pdf")
    say(f'  {in_demo} sql "SELECT family, avg(success_rate) FROM attack_records GROUP BY family"')
    say(f"  {program} ingest FOLDER    # mine your own papers")
    say(f"  {program} refresh          # search the literature and mine what is new")
