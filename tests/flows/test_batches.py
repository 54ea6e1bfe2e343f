"""Batches that a run submits and a later run collects, through the real `openai` client."""

import threading

import pytest
from attackbase.flows import export_batch
from attackbase.schemas import AttackbaseError
from llm_server import COST_OF_A_CALL, BatchApi, error
from loopback import SILENCE, Reply, trickle
from papers import RATES, TITLES, paper_pdf


@pytest.fixture
def api(llm_server):
    llm_server.handler = BatchApi()
    return llm_server.handler


@pytest.fixture
def night(ingest_with_llm):
    return lambda *paths, **flags: ingest_with_llm(*paths, **{"batch": True} | flags)


@pytest.fixture
def finish(program, api, night):
    """Runs until nothing is pending, and checks that each request was paid for once."""

    def finish(**flags):
        for _ in range(8):
            api.finish()
            if not night(**flags)["n_pending"]:
                break
        assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
        assert (len(api.billed), len(set(api.billed)), "live" in api.billed) == (4, 4, False)
        assert program.column("SELECT cost_usd FROM llm_calls") == 4 * [pytest.approx(COST_OF_A_CALL / 2)]
        assert (program.rows("FROM failures"), list(program.home.glob("batches/*"))) == ([], [])

    return finish


def on(method, ending, handler, api):
    return lambda request: (handler if request.method == method and request.path.endswith(ending) else api)(request)


def test_nothing_is_sent_again_while_a_batch_is_open(program, api, night, finish, tmp_path):
    assert night()["n_submitted"] == 2
    for flags in ({}, {"retry_failed": True}, {"batch": False}, {"batch": False, "retry_failed": True}):
        summary = night(**flags)
        assert (summary["n_pending"], summary["n_failed"], len(api.batches), api.billed) == (2, 0, 1, [])
    assert export_batch(tmp_path / "requests.jsonl", home=program.home)["extraction"] == 0
    finish()
    assert len(api.batches) == 2


def test_a_live_run_collects_and_goes_on(api, night):
    night()
    api.finish()
    assert (night(batch=False)["n_mined"], api.billed.count("live")) == (2, 2)


def test_a_live_run_that_replaces_a_lost_answer_leaves_the_next_request_to_its_open_batch(program, api, night):
    night()
    api.finish()
    assert night()["n_submitted"] == 2  # the validations
    for path in program.home.glob("replies/extraction-*.json"):
        path.write_bytes(b"")
    assert (night(batch=False, llm_concurrency=1)["n_pending"], api.billed.count("live")) == (2, 2)
    api.finish()
    assert (night(batch=False)["n_mined"], api.billed.count("live")) == (2, 2)


def test_a_run_about_other_papers_loads_what_it_collects(api, night, tmp_path):
    night(llm_validation=False)
    api.finish()
    (tmp_path / "other.pdf").write_bytes(paper_pdf(TITLES[2]))
    summary = night(tmp_path / "other.pdf", llm_validation=False)
    assert (summary["n_mined"], summary["n_submitted"]) == (2, 1)


@pytest.mark.parametrize(("method", "ending"), [("POST", "/files"), ("POST", "/batches"), ("GET", "/content")])
def test_a_run_killed_while_the_server_works_pays_nothing_twice(
    program, folder, llm_server, api, night, finish, method, ending
):
    if method == "GET":
        night()
        api.finish()
    has_arrived = threading.Event()
    llm_server.handler = on(method, ending, lambda request: (api(request), has_arrived.set(), SILENCE)[-1], api)
    process = program.start("ingest", folder, "--batch", "--no-starter")
    assert has_arrived.wait(180)
    process.kill()
    program.finish(process, -9)
    llm_server.handler = api
    night()
    finish()


@pytest.mark.parametrize(
    ("method", "ending", "reply", "does_work"),
    [
        ("POST", "/files", Reply("<html>"), True),
        ("POST", "/batches", error(500, None), False),
        ("POST", "/batches", error(500, None), True),
        ("POST", "/batches", Reply("{}", headers={"Content-Type": "application/json"}), True),
        ("GET", "/b0", Reply(trickle()), False),
        ("GET", "/content", Reply('{"custom_id": "extraction-'), False),
    ],
)
def test_a_lost_reply_pays_nothing_twice(llm_server, api, night, finish, method, ending, reply, does_work):
    if method == "GET":
        night()
        api.finish()
    llm_server.handler = on(method, ending, lambda request: (does_work and api(request), reply)[-1], api)
    assert night(llm_seconds=2)["n_failed"] == 1
    llm_server.handler = api
    night()
    finish()


def test_a_submission_that_arrives_late_starts_no_second_batch(llm_server, api, night, finish):
    held = []
    llm_server.handler = on("POST", "/batches", lambda request: held.append(request) or error(504, None), api)
    night()
    llm_server.handler = api
    night()
    api(held[0])
    finish()


def test_what_an_expired_batch_left_is_sent_again(program, api, night, finish):
    night()
    api.finish("expired", fails=lambda line: TITLES[0] in str(line) and (None, "batch_expired"))
    assert night()["n_failed"] == 1
    assert "1 request got no answer (batch_expired)" in program.column("SELECT cause FROM failures")[0]
    finish()


def test_a_request_that_every_batch_rejects_is_soon_sent_only_rarely(program, api, night):
    night()
    for status in (3, 3, 3, 0):
        api.finish(fails=lambda line: TITLES[0] in str(line) and (400, "invalid_prompt"))
        program("remine", "--batch", status=status)
    assert len(api.batches) == 3
    assert "(invalid_prompt): it is tried again in 7 days" in program.column("SELECT cause FROM failures")[0]


def test_open_batches_stay_within_the_queued_tokens(api, night, finish):
    assert [night(llm_batch_tokens=1)["n_submitted"] for _ in range(2)] == [1, 1]
    finish(llm_batch_tokens=1)
    assert len(api.batches) == 4


def test_an_export_stays_within_them_too(program, night, tmp_path):
    night(llm_api_key=None)
    (program.home / "attackbase.toml").write_text("llm_batch_tokens = 1")
    assert export_batch(tmp_path / "a.jsonl", home=program.home) == {"extraction": 1, "validation": 0, "left": 1}


def test_a_batch_too_large_for_the_account_is_halved(program, api, night, finish):
    night()
    api.finish("failed", errors=["token_limit_exceeded"])
    assert night()["n_submitted"] == 1
    assert "llm_batch_tokens" in program.column("SELECT cause FROM failures")[0]
    finish()


def test_max_cost_bounds_what_a_run_submits(api, night):
    summary = night(max_cost=0.2)  # a request may cost 0.13
    assert len(api.files["file-1"]) == 1 and "max_cost" in summary["message"]


def test_a_suspension_stops_the_run_and_keeps_the_answers(api, night, finish):
    night()
    api.finish(fails=lambda line: TITLES[0] in str(line) and (400, "cyber_policy"))
    with pytest.raises(AttackbaseError, match="suspended"):
        night()
    assert len(api.batches) == 1
    finish()


def test_a_batch_that_the_server_does_not_know_is_given_up_only_on_request(program, llm_server, night):
    llm_server.handler = BatchApi()
    night()
    api = llm_server.handler = BatchApi()
    assert (night()["n_failed"], api.batches) == (1, [])
    assert "--retry-failed" in program.column("SELECT cause FROM failures")[0]
    assert (night(retry_failed=True)["n_failed"], len(api.batches)) == (0, 1)


def test_a_server_without_batches_leaves_the_requests_for_export(program, llm_server, night, tmp_path):
    llm_server.handler = lambda _: error(404, None)
    assert night()["n_failed"] == 0
    assert export_batch(tmp_path / "a.jsonl", home=program.home)["extraction"] == 2
