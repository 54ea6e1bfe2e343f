import pytest
from attackbase.schemas.errors import UsageError
from attackbase.schemas.home import Home
from attackbase.schemas.search_settings import SearchSettings
from attackbase.schemas.settings import load_settings
from attackbase.sources.arxiv import search_terms
from attackbase.sources.queries import plain_queries, search_groups

DEFAULTS = SearchSettings()


def test_the_axes_give_frames_queries(shared):
    text = next((shared / "seeds").glob("000_*.txt")).read_text(encoding="utf-8")
    appendix = text.split("\nAppendix G ")[1].split("\nAppendix H ")[0].replace("Misclassfication", "Misclassification")
    printed = {line.removeprefix("•").strip() for line in appendix.splitlines() if line.startswith("•")}
    assert len(printed) == 266
    assert set(plain_queries(DEFAULTS)[:266]) == printed


def test_language_model_attacks_follow():
    added = plain_queries(DEFAULTS)[266:]
    assert len(added) == 10
    assert all("Jailbreak" in query or "Prompt Injection" in query for query in added)


def test_each_group_fits_one_request():
    assert [len(search_terms(group)) for group in search_groups(DEFAULTS)] == [1] * 6


def test_own_queries_replace_or_extend():
    query = 'lidar OR “point cloud” AND "spoofing  attack"'
    group = (("lidar", "point cloud"), ("spoofing attack",))
    replaced, extended = SearchSettings(queries=[query]), SearchSettings(extra_queries=[query])
    assert (plain_queries(replaced), search_groups(replaced)) == ([query], (group,))
    assert plain_queries(extended) == [*plain_queries(DEFAULTS), query]
    assert search_groups(extended) == (*search_groups(DEFAULTS), group)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("queries = ['\"open']", "not closed"),
        ("queries = ['(a OR b) c']", "no brackets"),
        ("queries = ['a NOT b']", "negation"),
        ("extra_queries = ['?']", "no words"),
        ("queries = []", "at least 1"),
        ("last_year = 2005", "before first_year"),
        ("venues = [{name = 'X', dblp_stream = 'conf/x> }'}]", "dblp_stream"),
    ],
)
def test_a_wrong_search_setting_is_named(tmp_path, text, message):
    Home(tmp_path).settings.write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings(Home(tmp_path))
