"""The real `openai` client against a loopback server."""

import itertools
import json
import os
import threading
import time
from unittest.mock import patch

import pytest
from attackbase.flows import commands
from attackbase.llm.budget import Budget
from attackbase.schemas import AttackbaseError
from llm_server import (
    COST_OF_A_CALL,
    KEY,
    BatchApi,
    answer,
    as_reply,
    completion,
    error,
    extraction,
    pick,
    right_answer,
    stage_of,
)
from loopback import SILENCE, Reply, in_turn, trickle
from papers import RATES, TITLES, paper_pdf
from program import wait_for
from services import Services


@pytest.fixture
def server(llm_server):
    return llm_server


@pytest.fixture
def ingest(ingest_with_llm):
    return ingest_with_llm


def for_first_paper(reply):
    return lambda request: reply if TITLES[0].encode() in request.body else answer(request)


def mined_titles(program):
    return program.column("SELECT title FROM papers WHERE status = 'mined' ORDER BY title")


def test_one_command_upgrades_the_rules_and_stores_verdicts_and_cost_but_no_key(program, folder, server):
    program("ingest", folder, "--no-starter", "--extractor", "rules")
    assert server.requests == []
    done = program("remine")
    assert "Using the llm extractor" in done.stderr
    assert program.rows("SELECT DISTINCT extractor FROM measurements") == [{"extractor": "llm"}]
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert program.column("SELECT verdict FROM verdicts WHERE part = 'selection'") == 2 * ["confirm"]
    calls = program.rows("SELECT sum(input_tokens) AS n, sum(cost_usd) AS cost FROM llm_calls GROUP BY paper_id, stage")
    assert calls == 4 * [{"n": 1000, "cost": pytest.approx(COST_OF_A_CALL)}]
    assert program.column("SELECT cost_usd FROM runs ORDER BY run_id") == [None, pytest.approx(4 * COST_OF_A_CALL)]
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in done.stdout + done.stderr
    assert [path for path in program.home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []


def test_a_killed_run_pays_for_nothing_twice(program, folder, server):
    server.handler = in_turn(answer, SILENCE, answer)
    program.environment["ATTACKBASE_LLM_CONCURRENCY"] = "1"
    process = program.start("ingest", folder, "--no-starter")
    wait_for(lambda: len(server.requests) == 2)
    process.kill()
    program.finish(process, -9)
    program("ingest", folder)
    assert [stage_of(json.loads(r.body)) for r in server.requests].count("extraction") == 2
    assert program.column("SELECT count(*) FROM llm_calls") == [4]


def test_throttling_and_server_errors_are_waited_out(program, ingest, server):
    throttled = error(429, "rate_limit_exceeded", **{"Retry-After": "0.01"})
    server.handler = in_turn(throttled, error(500, None), SILENCE, answer)
    assert ingest(llm_seconds=1.5)["n_mined"] == 2


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(429, "insufficient_quota"), "quota is spent"),
        (error(429, "project_spend_limit_exceeded"), "quota is spent"),
        (error(429, None, kind="insufficient_quota"), "quota is spent"),
        (error(429, "rate_limit_exceeded", **{"Retry-After": "86400"}), "keeps throttling"),
        (error(401, "invalid_api_key", f"Incorrect API key: {KEY}"), "refused the API key"),
        (error(404, "model_not_found", f"not for {KEY}"), "llm_model"),
        (error(400, "cyber_policy", "This was flagged"), "suspended"),
        (error(403, "cyber_policy", "This was flagged"), "suspended"),
        (error(200, "cyber_policy"), "suspended"),
    ],
)
def test_what_no_paper_survives_stops_the_run_at_once_and_the_next_goes_on(program, ingest, server, reply, message):
    server.handler = in_turn(reply, answer)
    with pytest.raises(AttackbaseError, match=message) as stop:
        ingest()
    assert KEY not in str(stop.value)
    assert len(server.requests) == 1
    assert program.column("SELECT count(*) FROM attack_records") == [0]
    assert ingest()["n_mined"] == 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (as_reply(completion(None, refusal="I cannot help")), "refused"),
        (as_reply(completion("", "content_filter")), "refused"),
        (as_reply(completion('{"role": "att', "length")), "cut off"),
        (as_reply(completion('{"role": "villain"}')), "invalid"),
        (error(400, None, "Could not finish the message: max_tokens or model output limit was reached"), "cut off"),
        (error(400, "context_length_exceeded"), "does not fit"),
        (error(429, "rate_limit_exceeded", "Request too large for this model"), "does not fit"),
        (error(403, None, "Your input was flagged"), "refused"),
    ],
)
def test_an_unusable_reply_fails_its_paper_alone_and_is_not_bought_again(program, ingest, server, reply, cause):
    server.handler = for_first_paper(reply)
    assert ingest()["n_failed"] == 1
    assert mined_titles(program) == [TITLES[1]]
    assert cause in program.column("SELECT cause FROM failures")[0]
    n_requests, server.handler = len(server.requests), answer
    assert ingest()["n_failed"] == 1
    assert len(server.requests) == n_requests
    assert ingest(retry_failed=True)["n_mined"] == 1
    assert program.rows("FROM failures") == []


FAULTS = {
    "short of its length": Reply('{"choices": [', headers={"Content-Length": "999"}),
    "of unstated length": Reply([b'{"choices": [']),
    "empty": Reply(),
    "gateway time-out": error(504, None),
    "overloaded": error(503, None),
    "error with status 200": error(200, None),
    "web page": Reply("<html>Blocked</html>"),
    "firewall": Reply("<html>Blocked</html>", 403),
    "endless": Reply(itertools.repeat(b" " * 2**20)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_server_that_keeps_failing_costs_one_paper_until_the_next_run(program, ingest, server, fault):
    server.handler = for_first_paper(FAULTS[fault])
    assert (ingest()["n_failed"], mined_titles(program)) == (1, [TITLES[1]])
    server.handler = answer
    assert ingest()["n_mined"] == 1


@pytest.mark.parametrize(
    "reply",
    [
        error(400, None, "half a character: \ud83d, and a \x00"),
        as_reply(completion("\ud83d")),
        *(
            as_reply(completion(extraction()) | {"usage": {"prompt_tokens": n, "completion_tokens": n}})
            for n in (1e30, float("inf"), -(10**9))
        ),
        as_reply(completion(extraction(pick("T0 r0-99999999999 c1", attack=-1), pick(attack=10**30)))),
    ],
)
def test_a_freak_reply_holds_up_no_other_paper(program, ingest, server, reply, caplog):
    server.handler = for_first_paper(reply)
    assert 0 < ingest(max_cost=5)["cost_usd"] < 5
    assert TITLES[1] in mined_titles(program)
    assert all(message.isprintable() for message in caplog.messages)


def test_a_reply_that_always_breaks_off_is_soon_bought_only_rarely(program, ingest, server):
    server.handler = for_first_paper(FAULTS["short of its length"])
    ingest(max_cost=5)
    for status in (3, 3, 0):
        program("remine", "--max-cost", 5, status=status)
    assert len(server.requests) == 2 + 3
    [mark] = program.home.glob("replies/*.failed")
    os.utime(mark, (0, time.time() - 8 * 24 * 3600))
    program("remine", "--max-cost", 5)
    assert len(server.requests) == 2 + 4
    assert "again in 14 days" in program.column("SELECT cause FROM failures")[0]
    server.handler = answer
    assert (ingest()["n_mined"], mark.exists()) == (1, False)


def test_papers_that_failed_before_do_not_stop_the_run(ingest, server, monkeypatch):
    monkeypatch.setattr("attackbase.flows.stages.llm.live._MAX_FAILED_IN_A_ROW", 2)
    server.handler = lambda _: error(400, None)
    with pytest.raises(AttackbaseError, match="2 papers in a row"):
        ingest()
    assert ingest()["n_failed"] == 2


@pytest.mark.parametrize("batch", [False, True])
def test_a_request_dearer_than_max_cost_holds_up_no_other(program, folder, ingest, server, batch):
    (folder / "0.pdf").write_bytes(
        paper_pdf(TITLES[0], rows=tuple((f"Attack {n}" * 2, "1.5", "2.5") for n in range(19)))
    )
    server.handler = lambda _: error(400, None)
    prices = {"llm_input_price": 0.8, "llm_output_price": 0, "llm_validation": False}  # a dollar a million bytes
    with patch.object(Budget, "_check", autospec=True, side_effect=Budget._check) as check:
        ingest(**prices)
    large, small = (call.args[1] / (1 + batch) for call in check.call_args_list)
    server.handler = api = BatchApi()
    for _ in range(2):
        summary = ingest(max_cost=(large + small) / 2, batch=batch, **prices)
        api.finish()
    assert (mined_titles(program), "max_cost" in summary["message"]) == ([TITLES[1]], True)


def test_an_invalid_reply_is_asked_again(program, ingest, server):
    server.handler = in_turn(as_reply(completion("Sure! Here is")), answer)
    assert ingest()["n_mined"] == 2


def test_nothing_in_a_reply_brings_in_a_number_or_touches_another_paper(program, ingest, server):
    invented = [pick("S0 99.9"), pick("T7 r0 c1")]
    server.handler = in_turn(as_reply(completion(extraction(*invented, pick("T0", "dataset=Secret-12345")))), answer)
    ingest()
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert program.column("SELECT DISTINCT dataset FROM measurements") == [None]
    assert [reason[:32] for reason in program.column("SELECT reason FROM quarantine")] == 2 * [
        "the selection points at nothing:"
    ]
    assert all((TITLES[0].encode() in r.body) != (TITLES[1].encode() in r.body) for r in server.requests)


def test_max_cost_holds_with_calls_under_way_and_the_next_run_goes_on(program, ingest, server):
    # Each call may cost 0.01, and does cost 0.001.
    limits = {"llm_input_price": 0, "llm_output_price": 10, "llm_max_reply_tokens": 1000, "llm_concurrency": 4}
    summary = ingest(max_cost=0.0125, **limits)
    assert (len(server.requests), summary["n_pending"]) == (3, 1)
    assert program.column("SELECT status FROM runs") == ["partial"]
    ingest(max_cost=0.0125, **limits)
    assert (len(server.requests), len(mined_titles(program))) == (4, 2)


@pytest.mark.parametrize("fault", [FAULTS["short of its length"], SILENCE])
def test_a_lost_reply_counts_against_max_cost_and_its_paper_goes_last(program, ingest, server, fault):
    server.handler = for_first_paper(fault)
    ingest(max_cost=0.3, llm_seconds=2)
    assert len(server.requests) == 1
    ingest(max_cost=0.3, llm_seconds=2)
    assert mined_titles(program) == [TITLES[1]]


def test_a_refused_try_does_not_count_against_max_cost(ingest, server):
    server.handler = in_turn(error(429, None), error(503, None), answer)
    assert ingest(max_cost=0.3)["n_mined"] == 2


def test_files_and_a_list_in_one_run_share_max_cost(ingest, server, folder, tmp_path):
    with Services([], {"a": paper_pdf(TITLES[2])}) as services:
        (tmp_path / "a.csv").write_text(f"title,pdf\n{TITLES[2]},{services.url}/pdf/a\n")
        server.handler = in_turn(error(504, None), answer)
        urls = {name: url for name, url in services.settings("arxiv") if name.endswith("_url") and url}
        summary = ingest(folder / "0.pdf", tmp_path / "a.csv", max_cost=0.3, screening=False, sources=["arxiv"], **urls)
    assert (len(services.asked("pdf")), len(server.requests), "max_cost" in summary["message"]) == (1, 1, True)


def test_a_reply_that_drips_ends_at_the_deadline(program, ingest, server):
    server.handler = for_first_paper(Reply(trickle(b"{")))
    ingest(llm_seconds=2, max_cost=1)
    assert mined_titles(program) == [TITLES[1]]
    assert "took over 2 s" in program.column("SELECT cause FROM failures")[0]


def test_a_server_that_is_not_there_stops_the_run(ingest):
    with pytest.raises(AttackbaseError, match="cannot be reached"):
        ingest(llm_base_url="http://127.0.0.1:1", max_cost=0.3)


@pytest.mark.parametrize("content", [b"", b"[]", b'{"outcome": "complete", "content": 1}'])
def test_a_damaged_file_in_the_cache_costs_one_request(program, ingest, server, content):
    ingest(llm_validation=False)
    next(program.home.glob("replies/*.json")).write_bytes(content)
    assert (ingest(remine=True)["n_mined"], len(server.requests)) == (2, 5)


def test_cache_writes_cost_a_quarter_more(ingest, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cache_write_tokens": 800}}
    server.handler = lambda request: as_reply(right_answer(json.loads(request.body)) | {"usage": usage})
    assert ingest()["cost_usd"] == pytest.approx(4 * (200 * 2 + 800 * 2.5 + 100 * 10) / 1e6)


def test_a_live_run_does_not_buy_what_a_batch_is_answering(program, ingest, server, tmp_path):
    ingest(batch=True, llm_api_key=None)
    commands.export_batch(tmp_path / "requests.jsonl", home=program.home)
    assert (ingest()["n_pending"], server.requests) == (2, [])
    assert ingest(retry_failed=True)["n_mined"] == 2


def test_a_key_in_the_address_is_refused_unsent(ingest, server):
    with pytest.raises(AttackbaseError, match="cannot have a query"):
        ingest(llm_base_url=f"{server.url}/v1?key=secret")
    assert server.requests == []


def test_max_cost_is_refused_for_a_model_of_unknown_price(ingest):
    with pytest.raises(AttackbaseError, match="llm_input_price"):
        ingest(max_cost=1, llm_model="local")


def test_a_dry_run_estimates_and_neither_sends_nor_stores(program, ingest, server):
    estimate = ingest(dry_run=True)["estimate"]
    assert (server.requests, program.home.exists()) == ([], False)
    ingest()
    sent = sum(len(request.body) for request in server.requests)
    assert sent / 6 < estimate["input_tokens"] < sent / 2
    assert estimate["cost_usd"] == pytest.approx(
        (2.5 * estimate["input_tokens"] + 10 * estimate["output_tokens"]) / 1e6
    )


def test_concurrency_is_used_and_bounded(folder, ingest, server):
    for number in (2, 3):
        (folder / f"{number}.pdf").write_bytes(paper_pdf(TITLES[number]))
    under_way, counts, both_began = set(), [], threading.Event()

    def handler(request):
        under_way.add(id(request))
        counts.append(len(under_way))
        if len(under_way) == 2:
            both_began.set()
        both_began.wait(30)
        time.sleep(0.05)
        under_way.remove(id(request))
        return answer(request)

    server.handler = handler
    ingest(llm_concurrency=2)
    assert max(counts) == 2


def test_batches_need_no_key_and_take_replies_unordered_partial_and_failed(program, folder, tmp_path):
    def export():
        program("batch", "export", tmp_path / "requests.jsonl")
        return [json.loads(line) for line in (tmp_path / "requests.jsonl").read_text().splitlines()]

    def load(*lines, status=0):
        (tmp_path / "results.jsonl").write_text("\r\n".join(map(json.dumps, lines)) + "\r\n\r\n", encoding="utf-8-sig")
        return program("batch", "import", tmp_path / "results.jsonl", status=status)

    def answered(line):
        response = {"status_code": 200, "body": right_answer(line["body"])}
        return {"custom_id": line["custom_id"], "response": response, "error": None}

    assert "2 files waiting" in program("ingest", folder, "--batch", "--no-starter").stdout
    first, second = export()
    assert (first["method"], first["url"]) == ("POST", "/v1/chat/completions")
    assert "holds requests" in load(first, status=1).stderr
    expired = {"custom_id": first["custom_id"], "response": None, "error": {"code": "batch_expired"}}
    stray = answered(second) | {"custom_id": "another batch's"}
    warnings = load(answered(second), expired, stray, status=3).stderr
    assert "batch_expired" in warnings
    assert "answer no pending request" in warnings
    pending = export()
    assert sorted(stage_of(line["body"]) for line in pending) == ["extraction", "validation"]
    assert "1 file mined" in load(*map(answered, reversed(pending)), answered(second)).stdout
    load(*map(answered, export()))
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert program.column("SELECT cost_usd FROM llm_calls") == 4 * [pytest.approx(COST_OF_A_CALL / 2)]
