import gc
import os
import shutil
import signal
from pathlib import Path
from unittest.mock import patch

import certifi
import pytest
import vl_convert
from hypothesis import settings
from new_warehouses import NewWarehouses
from papers import TITLES, paper_pdf
from program import Program
from small_starter import write_part

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# As the command does. Collections would take a third of the imports' time.
gc.set_threshold(50_000)
# The tests already run side by side, so the threads of BLAS and OpenMP would only spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def _each_chart_drawn_once():
    """Many tests write the same report, and drawing takes most of its time."""
    draw, drawn = vl_convert.vegalite_to_svg, {}

    def cached(spec, **options):
        if (key := repr((spec, options))) not in drawn:
            drawn[key] = draw(spec, **options)
        return drawn[key]

    with patch.object(vl_convert, "vegalite_to_svg", cached):
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_root_certificate(tmp_path_factory):
    """Each new HTTP client takes 40 ms to load all of them, and no test reaches a server that has one."""
    path = tmp_path_factory.mktemp("certificates") / "one.pem"
    path.write_text("".join(certifi.contents().partition("-----END CERTIFICATE-----\n")[:2]))
    with patch.dict(os.environ, SSL_CERT_FILE=str(path)):
        yield


@pytest.fixture(scope="session")
def _new_warehouses(tmp_path_factory):
    return NewWarehouses(tmp_path_factory.mktemp("new-warehouses"))


@pytest.fixture(scope="module", autouse=True)
def _each_new_warehouse_made_once(_new_warehouses):
    with _new_warehouses.reused():
        yield


@pytest.fixture(scope="session")
def _starter_part(tmp_path_factory):
    named_in_docs = "title ILIKE 'neural cleanse%' OR title ILIKE 'one pixel attack%'"
    return write_part(tmp_path_factory.mktemp("starter-part"), f"sha256 < '1' OR {named_in_docs}")


@pytest.fixture(scope="module")
def small_starter(_starter_part):
    """A sixteenth of the starter data takes its place, in this process and in a `Program`."""
    with patch("attackbase.warehouse.starter.FOLDER", _starter_part):
        yield


@pytest.fixture(scope="session")
def shared():
    """The reference papers and recorded replies, which are not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def tesseract():
    if not shutil.which("tesseract"):
        pytest.skip("Tesseract is not installed")


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path / "home")


@pytest.fixture
def folder(tmp_path):
    """Two papers, in a folder that a test may add to."""
    papers = tmp_path / "papers"
    papers.mkdir()
    for number in range(2):
        (papers / f"{number}.pdf").write_bytes(paper_pdf(TITLES[number]))
    return papers


def pytest_collection_modifyitems(items):
    """The tests that share a Prefect server go first, where xdist leaves them with one worker and one server."""
    items.sort(key=lambda item: "shared_server" not in item.fixturenames)
    gc.freeze()  # what was imported stays, so no collection need look at it again


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright holds the thread's event loop while it is open."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_page(browser):
    """Opens tabs, and fails the test if a script of theirs throws."""
    pages, errors = [], []

    def opened(**options):
        pages.append(browser.new_page(**options))
        pages[-1].on("pageerror", lambda error: errors.append(error))
        return pages[-1]

    yield opened
    for page in pages:
        page.close()
    assert errors == []
