import pytest
from attackbase.schemas.errors import UsageError
from attackbase.schemas.home import Home
from attackbase.schemas.settings import load_settings


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    home = Home(tmp_path)
    home.settings.write_text("\ufeffmax_pages = 1\r\nMAX_PAPERS = 1\r\nworkers = 1\r\n", encoding="utf-8")
    monkeypatch.setenv("ATTACKBASE_MAX_PAPERS", "2")
    monkeypatch.setenv("ATTACKBASE_WORKERS", "2")
    settings = load_settings(home, workers=3, max_pages=None)
    assert (settings.max_pages, settings.max_papers, settings.workers) == (1, 2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_page = 3", "did you mean 'max_pages'"),
        ("max_pages = -1", "max_pages: Input should be greater than 0"),
        ("max_pages: 3", "line 1"),
        ("arxiv_url = 'ftp://x'", "arxiv_url"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    Home(tmp_path).settings.write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings(Home(tmp_path))
