import json

import pytest
from attackbase.flows.digest.changes import SECTIONS
from attackbase.flows.stages.digest import begin_digest, write_digest
from attackbase.flows.state.run import open_run
from attackbase.schemas.errors import UsageError
from attackbase.schemas.home import Home
from attackbase.schemas.settings import Settings, load_settings
from attackbase.scoring import EXAMPLE_PROFILE, estimate_rate
from attackbase.warehouse.publish import create
from loopback import Loopback, Reply, in_turn
from rated_papers import make_warehouse, paper, result


@pytest.fixture
def home(tmp_path):
    create(home := Home(tmp_path), "test", with_starter=False)
    add(home, paper("a", result(0.9)))
    return home


def add(home, *papers):
    make_warehouse(home.root, [row | {"position": ord(row["paper_id"])} for row in papers])


def night(home, **settings):
    with open_run(home, Settings(starter=False, **settings), "refresh") as run:
        begin_digest(home, run.journal)
        write_digest(run.settings, run.files, run.journal)
    return json.loads((home.root / "digest.json").read_text()), list(run.journal.failures.values())


def test_it_tells_each_change_once_with_its_cause(home, monkeypatch):
    home.profiles.mkdir()
    (home.profiles / "shop.yaml").write_bytes(EXAMPLE_PROFILE.read_bytes())
    assert "Nothing new" in night(home)[0]["text"]
    add(home, paper("b", result(0.1), title="<!channel> [Moths](http://moths.test)"))
    digest, failures = night(home)
    [moved], [profile] = digest["estimates"], digest["profiles"]
    assert ([each["paper_id"] for each in digest["new_papers"]], failures) == (["b"], [])
    assert moved["before"] > moved["after"] == estimate_rate("evasion", home=home).success_rate
    assert [(each["cause"], each["paper_id"]) for each in moved["papers"]] == [("added", "b")]
    assert {cause for risk in profile["risks"] for cause in risk["causes"]} == {"evidence"}
    assert r"&lt;!channel&gt; \[Moths\](http\://moths.test)" in (home.root / "digest.md").read_text(encoding="utf-8")

    with monkeypatch.context() as patch:
        patch.setattr("attackbase.flows.stages.digest.look", None)  # a quiet night estimates nothing
        digest, failures = night(home)
    assert not any(digest[name] for name in SECTIONS) and not failures

    add(home, paper("b", result(0.1), is_retracted=True))
    (home.profiles / "shop.yaml").write_text("")
    digest, _ = night(home)
    assert [each["paper_id"] for each in digest["retractions"]] == ["b"]
    assert [each["cause"] for each in digest["estimates"][0]["papers"]] == ["retracted"]
    assert "shop.yaml cannot be assessed" in digest["text"]


def test_the_papers_that_moved_an_estimate_most_come_first(home):
    night(home)
    add(home, *(paper(name, result(rate)) for name, rate in zip("bcde", (0.95, 0.5, 0.1, 0.3), strict=True)))
    [moved] = night(home)[0]["estimates"]
    assert [each["paper_id"] for each in moved["papers"]] == list("decb")


def test_a_webhook_gets_only_news_and_what_it_missed(home):
    with Loopback(in_turn(Reply(status=500), Reply())) as server:
        url = f"{server.url}/s3cret"
        night(home, webhook_url=url)
        add(home, paper("b", result(0.1)))
        digest, [failure] = night(home, webhook_url=url)
        assert "HTTP 500" in failure["cause"] and "s3cret" not in str(failure)
        assert [night(home, webhook_url=url)[1] for _ in range(2)] == [[], []]
    assert [json.loads(request.body) for request in server.requests] == [digest, digest]


def test_a_wrong_webhook_address_is_refused_and_not_printed(tmp_path):
    with pytest.raises(UsageError, match="webhook_url") as raised:
        load_settings(Home(tmp_path), webhook_url="s3cret")
    assert "s3cret" not in str(raised.value)
