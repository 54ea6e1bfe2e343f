"""Retraining the screen, on fictional papers whose titles and abstracts it turns down."""

import json
import random

import pytest
from attackbase import curation
from attackbase.flows.training import screen as training
from attackbase.schemas.home import Home
from papers import paper_pdf

THINGS = ("Lanterns", "Harbours", "Meadows", "Violins", "Glaciers", "Orchards", "Saddles", "Comets")
NEW_TOPIC = "We glimmer a murk so that it wobbles."
OTHER_TOPIC = "We measure the wind above a beach."


def doi_of(title):
    return "10.1234/" + title.lower().replace(" ", "-")


def write_list(path, rows):
    path.write_text("title,abstract,doi\n" + "".join(f"{title},{text},{doi_of(title)}\n" for title, text in rows))
    return path


def statuses(program, word):
    return program.column(f"SELECT DISTINCT status FROM papers WHERE title LIKE '%{word}%'")


@pytest.fixture
def ingest(program):
    program.environment["ATTACKBASE_DOWNLOAD"] = "false"
    return lambda *paths: program("ingest", *paths, "--no-starter", "--extractor", "rules")


@pytest.fixture
def kites(ingest, tmp_path):
    """A home with eight attack papers in new words, given as files, and eight papers that were screened out."""
    (shelf := tmp_path / "shelf").mkdir()
    titles = [f"Murk Glimmering of {thing}" for thing in THINGS]
    rows = [(title, NEW_TOPIC) for title in titles] + [(f"Kites over {thing}", OTHER_TOPIC) for thing in THINGS]
    for title in titles:
        (shelf / f"{title}.pdf").write_bytes(paper_pdf(title, stamp=f"DOI: {doi_of(title)}"))
    ingest(shelf, write_list(tmp_path / "all.csv", rows))
    return tmp_path / "all.csv"


def test_a_paper_that_was_turned_down_comes_back_after_training(program, ingest, kites, tmp_path):
    ingest(write_list(tmp_path / "missed.csv", [("Quicker Murk Glimmering for Teapots", NEW_TOPIC)]))
    assert statuses(program, "Teapots") == ["screened_out"]

    screen = json.loads(program("train", "--json").stdout)["screen"]
    assert (screen["shipped"]["recall"], screen["cross_validated"]["recall"], screen["is_kept"]) == (0, 1, True)
    learned = (program.home / "screen.json").read_bytes()
    assert "The new screen is in" in program("train").stdout
    assert (program.home / "screen.json").read_bytes() == learned

    ingest(kites)
    assert (statuses(program, "Teapots"), statuses(program, "Kites")) == (["waiting"], ["screened_out"])

    ids = program.column("SELECT record_id FROM attack_records JOIN papers USING (paper_id) ORDER BY title")
    curation.correct_many(program.home, ids[:3], "no attack")
    checked = [each for each in training.examples_in(Home(program.home), random.Random(0)) if each.is_checked]
    assert [each.is_on_topic for each in checked] == [False] * 3


def test_a_screen_that_loses_papers_is_refused(monkeypatch, tmp_path):
    """Nothing tells the rejected papers from the wanted ones, which the shipped screen keeps."""
    abstract = "Our attack finds transferable perturbations under a small query budget."
    examples = [
        training.Example(f"Sign-Gradient Queries Are All You Need {n}", abstract, n < 5, n >= 5) for n in range(60)
    ]
    monkeypatch.setattr(training, "examples_in", lambda home, draw: examples)
    outcome = training.train_screen(Home(tmp_path), [], [], seed=0)
    assert (outcome["shipped"]["recall"], outcome["cross_validated"]["recall"], outcome["is_kept"]) == (1, 0, False)
    assert not (tmp_path / "screen.json").exists()


def test_a_damaged_screen_is_named(program, ingest, tmp_path):
    ingest(kites := write_list(tmp_path / "kites.csv", [("Kites", OTHER_TOPIC)]))
    (program.home / "screen.json").write_text('{"weights": {"murk": NaN}}')
    assert "screen.json is damaged" in program("ingest", kites, status=1).stderr
