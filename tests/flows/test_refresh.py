import httpx
import pytest
from loopback import ArxivEntry, Loopback, Reply, arxiv_api
from papers import ABSTRACT, RATES, TITLES, paper_pdf
from program import descendants, have_ended, wait_for

pytestmark = pytest.mark.xdist_group("prefect")


@pytest.fixture
def arxiv(program):
    def handler(request):
        if request.path == "/query":
            return arxiv_api(entries)(request)
        number = int(request.path.removeprefix("/pdf/"))
        return Reply(paper_pdf(TITLES[number])) if number < 2 else Reply(status=404)

    with Loopback(handler) as server:
        entries = [
            ArxivEntry(f"2403.0000{n}", TITLES[n], abstract=ABSTRACT, pdf_url=f"{server.url}/pdf/{n}") for n in range(3)
        ]
        program.environment |= {"ATTACKBASE_ARXIV_URL": f"{server.url}/query", "ATTACKBASE_PACE": "0"}
        yield server


def downloads(server):
    return [request.path for request in server.requests if request.path.startswith("/pdf/")]


def flow_states(api, name):
    runs = httpx.post(f"{api}/flow_runs/filter", json={"flows": {"name": {"any_": [name]}}}).json()
    return [run["state_type"] for run in runs]


def test_refresh_searches_downloads_and_mines_once(program, arxiv, prefect_api):
    program.environment["PREFECT_API_URL"] = prefect_api
    assert "3 new papers found, 2 files mined" in program("refresh", "--no-starter").stdout
    papers = program.rows("SELECT arxiv_id, status FROM papers ORDER BY 1")
    assert [tuple(paper.values()) for paper in papers] == [
        ("2403.00000", "mined"),
        ("2403.00001", "mined"),
        ("2403.00002", "no_pdf"),
    ]
    assert program.column("SELECT success_rate FROM measurements ORDER BY 1") == sorted(2 * RATES)
    assert "COMPLETED" in flow_states(prefect_api, "attackbase-refresh")
    assert "Nothing new" in program("refresh").stdout
    assert len(downloads(arxiv)) == 3


def test_a_killed_refresh_takes_its_own_prefect_server_along(program, arxiv):
    serve = arxiv.handler
    arxiv.handler = lambda request: Reply(delay=3600) if request.path.startswith("/pdf/") else serve(request)
    process = program.start("refresh", "--no-starter")
    wait_for(lambda: downloads(arxiv) or process.poll() is not None)
    children = descendants(process)
    assert any("prefect" in child.cmdline() for child in children)
    process.kill()
    program.finish(process, -9)
    wait_for(lambda: have_ended(children), 30)
    assert program.column("SELECT count(*) FROM papers WHERE status = 'waiting'") == [3]
    assert "interrupted" in program("status").stdout


def test_ingest_is_a_flow_only_when_a_server_is_set(program, folder, prefect_api):
    program("ingest", folder / "0.pdf", "--no-starter")
    assert not (program.home / "prefect").exists()
    assert flow_states(prefect_api, "attackbase-ingest") == []
    program.environment["PREFECT_API_URL"] = prefect_api
    assert "Mining 1/1: 1.pdf" in program("ingest", folder).stderr
    assert flow_states(prefect_api, "attackbase-ingest") == ["COMPLETED"]
