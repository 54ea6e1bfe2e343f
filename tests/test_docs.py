import re
import runpy
from pathlib import Path

import typer
from attackbase.cli.app import app

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = sorted((ROOT / "docs").glob("*.md"))


def test_the_readme_names_every_command_and_page():
    assert [name for name in typer.main.get_command(app).commands if not re.search(rf"`{name}[` ]", README)] == []
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README] == []


def test_every_local_link_leads_to_a_file():
    links = [
        (page, target)
        for page in (ROOT / "README.md", *PAGES)
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > len(PAGES)
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "write_settings.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_settings.py"
