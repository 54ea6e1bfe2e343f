"""Retraining and the mixed mode, on fictional papers that a loopback LLM reads."""

import hashlib
import json
import shutil

import pytest
from attackbase import curation
from attackbase.extractors.packing import unpack
from attackbase.extractors.rules.models import load_models, pack_models
from attackbase.extractors.rules.profile import Paper
from attackbase.extractors.rules.results import LEAST_CONFIDENCE
from attackbase.extractors.training.lessons import Lesson, Teacher
from attackbase.extractors.versions import own_models, stamped
from attackbase.flows import training
from attackbase.flows.training.lessons import gather_lessons, lessons_in
from attackbase.schemas.errors import UsageError
from attackbase.schemas.home import Home
from attackbase.schemas.vocabulary import Role
from llm_server import ATTACK, as_reply, completion, extraction, pick, stage_of, validation
from papers import RATES, paper_pdf


def rates(program, extractor):
    return program.column(f"SELECT success_rate FROM measurements WHERE extractor = '{extractor}' ORDER BY 1")


@pytest.fixture
def shelf(tmp_path):
    """Twelve papers to learn from and five to test on."""
    (shelf := tmp_path / "shelf").mkdir()
    wanted, n = {True: 5, False: 12}, 0
    while any(wanted.values()):
        n += 1
        pdf = paper_pdf(f"Fooling {hashlib.sha256(bytes([n])).hexdigest()[:24]} Classifiers")
        if wanted[is_held_out := int(hashlib.sha256(pdf).hexdigest()[:8], 16) % 8 == 0]:
            wanted[is_held_out] -= 1
            (shelf / f"{n}.pdf").write_bytes(pdf)
    return shelf


def test_training_adopts_a_better_model_and_refuses_a_worse_one(program, shelf, folder, llm_server, tmp_path):
    def calls_it_speech(request):
        is_extraction = stage_of(json.loads(request.body)) == "extraction"
        reply = extraction(pick(), attacks=[ATTACK | {"domain": "speech"}]) if is_extraction else validation()
        return as_reply(completion(reply))

    llm_server.handler = calls_it_speech
    program("ingest", folder, "--no-starter", "--extractor", "rules")
    assert program.column("SELECT DISTINCT domain FROM attack_records") == ["vision"]
    teacher = tmp_path / "teacher"
    program("ingest", shelf, "--no-starter", "--home", teacher)

    run = program("train", "--also", teacher, "--json")
    assert "add some --irrelevant" in run.stderr
    outcome = json.loads(run.stdout)
    assert (outcome["n_taught"], outcome["n_held_out"], outcome["is_kept"]) == (12, 5, True)
    program("remine", "--extractor", "rules")
    assert program.column("SELECT DISTINCT domain FROM attack_records") == ["speech"]
    assert rates(program, "rules") == sorted(2 * RATES)

    learned = (program.home / "models.npz").read_bytes()
    for lesson in lessons_in(Home(teacher)):
        if not lesson.is_held_out:
            curation.correct_many(teacher, [row["measurement_id"] for row in lesson.measurements[1:]], "no results")
    assert "worse" in program("train", "--also", teacher, status=4).stdout
    assert (program.home / "models.npz").read_bytes() == learned


def test_given_files_stand_in_for_lost_parses(program, folder, llm_server):
    program("ingest", folder, "--no-starter")
    shutil.rmtree((home := Home(program.home)).parsed)
    assert gather_lessons([home]) == ([], [])
    read, _ = gather_lessons([home], papers=[folder])
    assert [sorted(row["success_rate"] for row in lesson.measurements) for lesson in read] == 2 * [sorted(RATES)]


def test_models_trained_under_another_release_are_set_aside(tmp_path, caplog):
    home, packed = Home(tmp_path), pack_models({"role": load_models()["role"]})
    home.models.write_bytes(stamped(packed))
    assert list(load_models(own_models(home))) == ["role"]
    home.models.write_bytes(packed)
    assert own_models(home) is None
    assert "another release" in caplog.text


def test_damaged_models_are_set_aside_before_any_paper_fails_on_them(tmp_path, caplog):
    home, packed = Home(tmp_path), stamped(pack_models({"role": load_models()["role"]}))
    for damaged in (b"", b"text", packed[:999], *(packed[:i] + bytes(20) + packed[i + 20 :] for i in (70, 2000))):
        caplog.clear()
        home.models.write_bytes(damaged)
        assert own_models(home) is None
        assert "is damaged" in caplog.text


def test_papers_without_numbers_cannot_vouch_for_new_models(tmp_path, monkeypatch):
    taught = Lesson("1" * 64, b"", Role.ATTACK, measurements=[{"success_rate": 0.5}])
    surveys = [Lesson(f"{n:064}", b"", Role.NOT_RELEVANT) for n in range(9)]
    assert all(each.is_held_out for each in surveys)
    monkeypatch.setenv("ATTACKBASE_STARTER", "false")
    monkeypatch.setattr(training, "gather_lessons", lambda *_: ([taught], surveys))
    monkeypatch.setattr(training, "train_screen", lambda *_: None)
    with pytest.raises(UsageError, match="0 of them can test"):
        training.train(home=tmp_path, papers=["starter-pdfs"])
    assert Home(tmp_path).warehouse.exists()


def test_of_a_paper_that_the_rules_read_only_the_corrections_teach(program, folder):
    program("ingest", folder, "--no-starter", "--extractor", "rules")
    assert "mine more with the llm" in program("train", status=2).stderr
    wrong, defended, *_ = program.column("SELECT measurement_id FROM measurements ORDER BY paper_id, success_rate")
    curation.correct(program.home, wrong, "a control")
    curation.correct(program.home, defended, "see the caption", {"defence": "other"})
    [lesson] = lessons_in(Home(program.home))
    taught = Teacher(lesson, Paper(unpack(lesson.packed_document)), seed=0).examples()
    assert sorted(targets["rate"] for _, targets, _ in taught["number"]) == [False, True]
    assert [targets["yes"] for _, targets, _ in taught["defended"]] == [True]
    assert set(taught) == {"number", "result", "defended"}


def test_the_mixed_mode_pays_only_for_doubtful_papers(program, folder, llm_server):
    program.environment["ATTACKBASE_MIXED_CERTAINTY"] = "0.05"
    program("ingest", folder, "--no-starter", "--mixed")
    assert (llm_server.requests, rates(program, "rules")) == ([], sorted(2 * RATES))
    assert all(LEAST_CONFIDENCE <= each < 1 for each in program.column("SELECT confidence FROM measurements"))

    program.environment["ATTACKBASE_MIXED_CERTAINTY"] = "1"
    program("remine", "--mixed")
    assert (len(llm_server.requests), rates(program, "llm")) == (4, sorted(2 * RATES))
    assert "--mixed is for the llm" in program("remine", "--mixed", "--extractor", "rules", status=2).stderr
