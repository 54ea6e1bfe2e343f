import json

import bibtexparser
import pytest
from in_process import InProcess
from rated_papers import make_warehouse, paper, result

ODD = r"[50%_{x} \input{y} <b>"


def cell(rate, method, defence_name=None, **changes):
    defended = {"defence": "other", "defence_name": defence_name} if defence_name else {}
    return result(rate, method=method, standing="main", dataset="CIFAR-10", **defended | changes)


def papers():
    return [
        paper(
            "a",
            cell(0.4, "FGSM"),
            cell(0.9, "PGD", clean_accuracy=0.95),
            cell(0.3, "PGD", "Shield", clean_accuracy=0.85),
            cell(0.8, "PGD", "Fig leaf"),
            title=f"On {ODD}",
            authors="Zoë Müller; Bo Li",
            venue="ICML",
            year=2018,
        ),
        paper("b", cell(0.1, "FGSM"), cell(0.5, "PGD"), cell(0.35, ODD), cell(0.0, "PGD", "Shield")),
        paper("c", cell(0.99, "Apart"), cell(0.98, "Aside")),
        paper("ruled", cell(1.0, "FGSM"), cell(0.0, "PGD"), extractor="rules"),
        paper("off", role="not_relevant"),
    ]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return InProcess(make_warehouse(tmp_path_factory.mktemp("compared"), papers()))


def ask(program, *arguments):
    return json.loads(program(*arguments, "--family", "evasion", "--json").stdout)


def names(entries):
    return [(entry["name"], entry["n_papers"]) for entry in entries]


def test_attacks_are_ranked_within_what_papers_connect(program):
    answer = ask(program, "compare", "attacks")
    assert names(answer["ranking"]) == [("PGD", 2), (ODD, 1), ("FGSM", 2)]
    assert [names(group) for group in answer["unconnected"]] == [[("Apart", 1), ("Aside", 1)]]
    assert all(entry["low"] < entry["effect"] < entry["high"] for entry in answer["ranking"])
    assert "no chain of papers" in program("compare", "attacks", "--family", "evasion").stdout


def test_a_shortened_list_explains_its_missing_ranks_first(tmp_path):
    common = [cell(0.1 * n, f"Common {name}") for n, name in enumerate("ABCDE", start=1)]
    rare = [cell(0.99, f"Rare {name}") for name in "ABCDEFGHIJKLMNOPQRSTU"]
    program = InProcess(make_warehouse(tmp_path, [paper("a", *common, *rare), paper("b", *common)]))
    text = " ".join(program("compare", "attacks", "--family", "evasion").stdout.split())
    assert text.index("each with its rank among all 26") < text.index("22 Common E") and "Rare" not in text
    assert "missing ranks" not in program("compare", "attacks", "--family", "evasion", "--all").stdout


def test_a_defence_has_its_fall_and_its_cost(program):
    shield, leaf = ask(program, "compare", "defenses")["ranking"]
    assert (shield["name"], shield["clean_accuracy_cost"], leaf["clean_accuracy_cost"]) == ("Shield", 0.1, None)
    assert shield["effect"] == pytest.approx(0.55, abs=0.06) and 0 <= leaf["low"] <= leaf["effect"] < 0.3


def test_filters_must_match(program):
    assert names(ask(program, "compare", "attacks", "--until", "2018")["ranking"]) == [("PGD", 1), ("FGSM", 1)]
    answer = ask(program, "compare", "defences", "--dataset", "MNIST")
    assert answer["ranking"] == [] and "No evidence" in answer["notes"][0]


@pytest.mark.parametrize(("command", "n_included"), [(["rate"], 3), (["compare", "attacks"], 2)])
def test_prisma_counts_add_up(program, command, n_included):
    counts = {row["stage"]: row["n"] for row in ask(program, *command, "--prisma")["prisma"]}
    stages = list(counts)
    assert (counts["papers"], counts["not_relevant"], counts["included"]) == (5, 1, n_included)
    assert sum(counts[stage] for stage in stages[stages.index("papers") + 1 :]) == 5


def test_every_form_is_written_and_text_stays_text(program, tmp_path):
    files = {suffix: tmp_path / f"answer.{suffix}" for suffix in ("svg", "pdf", "png", "tex", "bib")}
    ask(program, "compare", "attacks", *(word for path in files.values() for word in ("-o", str(path))))
    assert files["pdf"].read_bytes().startswith(b"%PDF") and files["png"].read_bytes().startswith(b"\x89PNG")
    assert ">PGD<" in files["svg"].read_text() and "<b>" not in files["svg"].read_text()
    for text in (files["tex"].read_text(), files["bib"].read_text()):
        assert r"50\%\_" in text and r"\input" not in text and text.count("{") == text.count("}")
    first, _ = bibtexparser.loads(files["bib"].read_text()).entries
    assert (first["ENTRYTYPE"], first["author"]) == ("inproceedings", r"Zo\"e M\"uller and Bo Li")
    ask(program, "rate", "-o", str(files["tex"]))
    assert "{On c (2020)} & $99.0$" in files["tex"].read_text()


def test_a_wrong_file_name_or_an_empty_answer_writes_nothing(program, tmp_path):
    assert ".tex" in program("rate", "--family", "evasion", "-o", str(tmp_path / "a.duckdb"), status=2).stderr
    assert "no evidence" in program("rate", "--family", "backdoor", "-o", str(tmp_path / "a.tex"), status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_snapshot_reproduces_the_answer_after_a_correction(tmp_path):
    program = InProcess(make_warehouse(tmp_path / "home", papers()))
    cited = ask(program, "rate", "-o", str(tmp_path / "cited.bib"))
    ranked = ask(program, "compare", "attacks")
    program("correct", "a-1", "--reject", "--reason", "misread")
    assert ask(program, "rate")["success_rate"] != cited["success_rate"]
    assert ask(program, "rate", "--snapshot", cited["snapshot"]) == cited
    assert ask(program, "compare", "attacks", "--snapshot", cited["snapshot"]) == ranked
    assert cited["snapshot"] in program("rate", "--family", "evasion", "--snapshot", "0" * 12, status=1).stderr
    assert "12 hexadecimal" in program("rate", "--family", "evasion", "--snapshot", "../x", status=2).stderr
