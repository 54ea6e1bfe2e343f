import random
from collections import Counter
from itertools import islice

import pytest
from attackbase.flows import pipelines
from attackbase.flows.catching_up import estimate_catching_up
from attackbase.flows.state.budget import first_round_size, next_round_size, night_budget
from attackbase.flows.state.run import open_run
from attackbase.flows.status import read_status
from attackbase.flows.worth.cells import UNCLEAR, Cell, suggested_cells
from attackbase.flows.worth.order import Coverage, Interests, by_worth
from attackbase.schemas.home import Home
from attackbase.schemas.settings import Settings
from attackbase.scoring.risk import EXAMPLE_PROFILE, parse_profile
from attackbase.warehouse import connect
from attackbase.warehouse.publish import create
from literature import YEARS
from llm_server import KEY, BatchApi
from papers import ABSTRACT, paper_pdf
from services import Services, Work

EVASION = "Adversarial Examples against Image Classifiers"
BACKDOOR = "Backdoor Attacks on Speech Recognition Models"
MALWARE = "Adversarial Examples against Malware Classifiers"
LLM = {"llm_base_url": "http://127.0.0.1:9/v1", "llm_input_price": 0, "llm_output_price": 10}


def paper(paper_id, title, year=2020):
    return {"paper_id": paper_id, "title": title, "abstract": None, "year": year}


def mined(title, n, *, has_results=True):
    papers = [paper(f"{title} {i}", title) for i in range(n)]
    return papers, {each["paper_id"]: suggested_cells(title, None) for each in papers if has_results}


def order(papers, held=((), {}), n_citations=None, **interests):
    ranked = by_worth(papers, Coverage(*held), n_citations or {}, Interests(**interests))
    return [each.paper["paper_id"] for each in ranked]


@pytest.mark.parametrize(
    ("title", "abstract", "cell"),
    [
        (BACKDOOR, None, Cell("backdoor", domain="speech")),
        ("Poisoning Federated Learning", None, Cell("model_poisoning")),
        (
            "Fooling Radiologists' Models",
            "Adversarial examples of medical images.",
            Cell("evasion", domain="healthcare"),
        ),
        ("Jailbreaking with Riddles", None, Cell("jailbreak", domain="nlp")),
        ("Physical Adversarial Stickers", None, Cell("evasion", "physical")),
        ("Defending against Membership Inference", None, Cell("membership_inference", defence="other")),
        (None, None, UNCLEAR),
    ],
)
def test_a_title_and_an_abstract_suggest_cells(title, abstract, cell):
    assert cell in suggested_cells(title, abstract)


def test_a_thin_cell_goes_before_a_newer_and_much_cited_paper_of_a_thick_one():
    papers = [paper("thick", EVASION, 2025), paper("thin", BACKDOOR, 2015)]
    assert order(papers, n_citations={"thick": 500}) == ["thick", "thin"]
    assert order(papers, mined(EVASION, 30), {"thick": 500}) == ["thin", "thick"]


def test_within_a_cell_cited_and_recent_papers_go_first_and_surveys_last():
    papers = [paper("survey", f"A Survey of {EVASION}", 2024), paper("old", EVASION, 2015)]
    papers += [paper("new", EVASION, 2024), paper("cited", EVASION, 2015)]
    assert order(papers, n_citations={"cited": 3000}) == ["cited", "new", "old", "survey"]


def test_one_night_spreads_over_the_cells_whatever_order_the_papers_came_in():
    papers = [paper(f"{title} {i}", title) for title, n in ((EVASION, 200), (BACKDOOR, 9)) for i in range(n)]
    first = order(papers)
    assert sorted(first) == sorted(each["paper_id"] for each in papers)
    assert Counter(name.startswith(BACKDOOR) for name in islice(first, 10)) == {True: 5, False: 5}
    random.Random(0).shuffle(papers)
    assert order(papers) == first


def test_a_cell_that_papers_only_seem_to_fill_stops_drawing_them():
    papers = [paper("a", BACKDOOR), paper("b", EVASION)]
    known, filled = mined(EVASION, 3)
    assert order(papers, (known, filled)) == ["a", "b"]
    assert order(papers, (known + mined(BACKDOOR, 30, has_results=False)[0], filled)) == ["b", "a"]


def test_own_topics_go_first_and_a_profiles_domain_is_favoured():
    papers = [paper("a", EVASION, 2021), paper("b", MALWARE, 2019)]
    assert order(papers, n_citations={"a": 9}) == ["a", "b"]
    assert order(papers, n_citations={"a": 9}, domains=frozenset({"cyber"})) == ["b", "a"]
    assert order(papers, mined(MALWARE, 99), queries=((("malware",),),)) == ["b", "a"]


@pytest.mark.parametrize(
    ("given", "budget"),
    [
        ({}, (60, None)),
        ({"max_papers": 50}, None),
        ({"max_papers": 5, "max_minutes": 9}, (9, None)),
        ({"download": False}, None),
        (LLM, (60, 3)),
        (LLM | {"max_cost": 20}, (60, 20)),
        (LLM | {"max_minutes": 9}, (9, None)),
        (LLM | {"batch": True}, None),
        (LLM | {"batch": True, "llm_api_key": KEY}, (60, 3)),
        ({"llm_base_url": LLM["llm_base_url"], "llm_model": "of unknown price"}, None),
    ],
)
def test_time_and_money_bound_a_night_unless_a_count_is_set(given, budget):
    assert night_budget(Settings(**given)) == budget


def test_the_last_round_shrinks_to_the_time_and_the_money_that_are_left():
    assert [next_round_size(Settings(), seconds, 0, 10, 50) for seconds in (0, 3400, 3590, 4000)] == [50, 20, 0, 0]
    sizes = [next_round_size(Settings(**LLM), 0, n / 10, 1, n) for n in (1, 17, 25)]
    assert sizes == [23, 9, 0]


def test_files_that_wait_for_the_llm_shrink_the_first_round():
    assert [first_round_size(Settings(**LLM), n_unsent) for n_unsent in (0, 30, 900)] == [50, 20, 5]
    assert first_round_size(Settings(**LLM, max_papers=40), 900) == 40


@pytest.mark.parametrize(
    ("given", "n_runs"),
    [
        ("", 20),  # the first round of 50
        ("max_cost = 1", 105),  # $0.39 stays in reserve
        ("max_cost = 0.3", None),
        ("batch = true", 11 + 2),  # $3 at half price
        ("batch = true\nmax_cost = 500", 8 + 2),  # the provider's queue
        ("batch = true\nmax_cost = 5", 67 + 2),  # at the dearest replies
    ],
)
def test_catching_up_counts_the_files_that_wait_for_the_llm(tmp_path, given, n_runs):
    create(home := Home(tmp_path), "test", with_starter=False)
    home.settings.write_text(f'llm_api_key = "{KEY}"\n{given}')
    with connect(home) as db:
        estimate = estimate_catching_up(db, home, 700, 300)
    assert estimate == {"n_runs": n_runs, "hours": None, "cost_usd": pytest.approx(31.75 if "batch" in given else 63.5)}


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr("attackbase.reports.write_trend_report", lambda *_: None)
    titles = [f"{EVASION} of Moths", f"{EVASION} of Wrens", f"{EVASION} of Ferns"]
    works = [
        Work(title, (f"Al {'XYZ'[n]}",), abstract=ABSTRACT, arxiv_id=f"2403.0000{n}") for n, title in enumerate(titles)
    ]
    works.append(Work("Counting Kites", abstract="Kites are counted.", cites=(titles[1],)))
    with Services(works, {work.arxiv_id: paper_pdf(work.title) for work in works[:3]}) as services:
        yield services


def refresh(program, services, **given):
    settings = services.settings("openalex", **YEARS | {"starter": False, "ocr": False, "extractor": "rules"} | given)
    with open_run(Home(program.home), settings, "refresh") as run:
        pipelines.refresh(run)
    return run.summary


def test_status_tells_the_order_and_why_from_stored_counts_topics_and_profiles(program, services):
    refresh(program, services, download=False)
    home = Home(program.home)
    [first] = read_status(home, n_next=1)["next_papers"]
    assert (first["title"], first["why"][1:]) == (services.works[1].title, ["1 citation", "from 2024"])
    home.settings.write_text('topics = ["ferns"]')
    home.profiles.mkdir()
    (home.profiles / "broken.yaml").write_text("[")
    text = EXAMPLE_PROFILE.read_text()
    (home.profiles / "mine.yaml").write_text(
        text.replace(f"domain: {parse_profile(text).answers['domain']}", "domain: vision")
    )
    before = home.warehouse.read_bytes()
    said = program("status", "--next", "2").stdout
    assert "Ferns\n      your topic; a profile's domain; evasion has 0 papers" in said and "Moths" not in said
    assert home.warehouse.read_bytes() == before


def test_by_default_rounds_go_on_and_each_knows_what_the_last_one_mined(program, services, monkeypatch):
    assert refresh(program, services, max_papers=1)["n_mined"] == 1
    assert "has 1 paper" in read_status(program.home, n_next=1)["next_papers"][0]["why"][0]
    monkeypatch.setattr(Settings, "model_fields_set", property(lambda _: set()))  # as if 1 were the default
    summary = refresh(program, services, max_papers=1)
    assert (summary["n_mined"], summary["n_waiting"], summary["budget"]["minutes"]) == (2, 0, 60)


def test_rounds_fill_one_batch_as_far_as_the_providers_queue_allows(program, services, llm_server):
    llm_server.handler = api = BatchApi()
    llm = {"extractor": "llm", "llm_base_url": f"{llm_server.url}/v1", "llm_api_key": KEY, "batch": True}
    summary = refresh(program, services, **llm, max_papers=1, max_minutes=60, llm_batch_tokens=40_000)
    assert (summary["n_submitted"], summary["n_pending"], summary["n_waiting"], len(api.batches)) == (2, 2, 1, 1)
