import json
import shutil

import pytest
from attackbase import flows
from attackbase.schemas.source_settings import SourceName
from attackbase.warehouse import connect
from llm_server import KEY, BatchApi, as_reply, completion, error
from loopback import CHALLENGE_PAGE, Reply, in_turn
from services import OUT_OF_BUDGET, Services


@pytest.fixture
def services(monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    with Services([]) as services:
        services.handlers["v1"] = in_turn(as_reply(completion({"is_ready": True})))
        yield services


@pytest.fixture
def doctor(services, program):
    def doctor(**flags):
        given = dict(services.settings(*SourceName, llm_base_url=f"{services.url}/v1", llm_api_key=KEY, **flags))
        return {row["check"]: row for row in flows.doctor(home=program.home, **given)}

    return doctor


def not_ok(findings):
    assert all(bool(row["advice"]) == (row["status"] != "ok") for row in findings.values())
    return {check: row["status"] for check, row in findings.items() if row["status"] != "ok"}


@pytest.fixture
def problems(doctor):
    return lambda **flags: not_ok(
        doctor(**{"openalex_api_key": "a", "semantic_scholar_api_key": "b", "ocr": False} | flags)
    )


def test_each_service_gets_one_request_and_nothing_is_created(problems, services, program):
    assert problems() == {}
    assert {name: len(services.asked(name)) for name in (*SourceName, "v1")} == dict.fromkeys((*SourceName, "v1"), 1)
    assert not program.home.exists()


@pytest.mark.parametrize(
    ("name", "reply", "status"),
    [
        ("arxiv", Reply(status=429), "warning"),
        ("openalex", OUT_OF_BUDGET, "warning"),
        ("semantic_scholar", Reply(status=403), "failed"),
        ("dblp", Reply(CHALLENGE_PAGE), "failed"),
        ("crossref", Reply("<html>Log in to this network</html>"), "failed"),
        ("v1", error(401, "invalid_api_key"), "failed"),
        ("v1", error(429, "insufficient_quota"), "failed"),
        ("v1", error(500, None), "failed"),
        ("v1", as_reply(completion("Yes!")), "warning"),
    ],
)
def test_a_fault_is_found_without_a_retry(problems, services, name, reply, status):
    services.handlers[name] = in_turn(reply)
    assert problems() == {name.replace("v1", "llm"): status}
    assert len(services.asked(name)) == 1


def test_the_batch_api_the_price_and_the_budget(problems, services):
    assert problems(llm_model="mine", max_cost=1) == {"llm price": "failed"}
    assert (problems(max_cost=0), len(services.asked("v1"))) == ({"llm": "warning"}, 1)
    chat = services.handlers["v1"]
    for batches, expected in ((BatchApi(), {}), (in_turn(error(404, None)), {"llm batch": "failed"})):
        services.handlers["v1"] = in_turn(chat, batches)
        assert problems(batch=True) == expected


def test_tesseract(problems, monkeypatch, tmp_path, tesseract):
    assert problems(ocr=True) == {}
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    assert problems(ocr=True) == {"tesseract": "failed"}
    monkeypatch.setenv("PATH", "")
    assert problems(ocr=True) == {"tesseract": "warning"}


@pytest.mark.parametrize(("free", "status"), [(1e6, "failed"), (200e6, "warning")])
def test_a_full_disk(problems, monkeypatch, free, status):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert problems() == {"disk": status}


def test_damage_deep_in_the_warehouse_is_found(problems, program):
    with connect(program.home) as db:
        query = "SELECT max(block_id) FROM pragma_storage_info('store.measurements')"
        [(block,)] = db.execute(query).fetchall()
    content = bytearray(program.home.joinpath("attacks.duckdb").read_bytes())
    assert problems() == {}
    content[3 * 4096 + block * 2**18 + 100] ^= 1
    program.home.joinpath("attacks.duckdb").write_bytes(content)
    assert problems() == {"warehouse": "failed"}


def test_the_command_says_what_to_do_and_shows_no_key(program, services):
    services.handlers["v1"] = in_turn(error(400, None, f"No such key: {KEY}"))
    program.environment |= services.environment("openalex")
    assert "Set OPENAI_API_KEY" in program("doctor").stdout
    program.environment |= {"OPENAI_BASE_URL": f"{services.url}/v1", "OPENAI_API_KEY": KEY}
    done = program("doctor", "--json", status=1)
    assert [row["check"] for row in json.loads(done.stdout) if row["status"] == "failed"] == ["llm"]
    assert KEY not in done.stdout + done.stderr
    program.environment["ATTACKBASE_PACE"] = "fast"
    assert "setting pace" in program("doctor", status=1).stdout


def test_the_webhooks_host_is_tried_and_nothing_is_posted(doctor, problems, services):
    assert doctor(webhook_url=f"{services.url}/hook")["webhook"]["status"] == "ok" and not services.asked("hook")
    assert problems(webhook_url="http://127.0.0.1:1/s3cret") == {"webhook": "failed"}
