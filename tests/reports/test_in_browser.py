"""The page's script, in a real browser."""

import json
import os
import re
import shutil
import subprocess

import pytest
from attackbase.reports import write_trend_report
from html_page import parse_page
from rated_papers import make_warehouse, paper, result

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
TYPIST = """<script>
const [box, count, more] = ["input", "output", "button"].map((tag) => document.querySelector(tag));
const seen = () => [count.textContent, document.querySelectorAll(".records tbody tr:not([hidden])").length];
const type = (text) => { box.value = text; box.dispatchEvent(new Event("input")); return seen(); };
document.title = JSON.stringify([type("CAFE  black-box"), type("(.*"), type(""), (more.click(), seen())]);
</script>"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    papers = [paper(f"p{n}", result(0.5)) for n in range(24)]
    papers.append(paper("last", result(0.5), result(0.1, knowledge="black_box"), title="Patches in a café", year=2001))
    home = make_warehouse(tmp_path_factory.mktemp("home"), papers)
    return write_trend_report(home, home / "report.html").read_text(encoding="utf-8")


def opened(html, folder):
    (folder / "page.html").write_text(html, encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    done = subprocess.run([*command, (folder / "page.html").as_uri()], capture_output=True, check=True, timeout=200)
    return parse_page(done.stdout.decode())


def test_our_script_runs_and_no_other_can(html, tmp_path):
    page = opened(html.replace("</body>", f"{TYPIST}</body>"), tmp_path)
    assert page.find(".//output").text == "Showing 20 of 26"
    assert page.find(".//title").text == "Attacks on machine learning"


def test_the_search_finds_rows_past_the_first_page(html, tmp_path):
    unguarded = re.sub(r'<meta http-equiv="Content-Security-Policy".*>', "", html)
    page = opened(unguarded.replace("</body>", f"{TYPIST}</body>"), tmp_path)
    assert json.loads(page.find(".//title").text) == [
        ["Showing 1 of 1", 1],
        ["Nothing matches", 0],
        ["Showing 20 of 26", 20],
        ["Showing 26 of 26", 26],
    ]
