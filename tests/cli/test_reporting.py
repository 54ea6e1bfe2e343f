from html_page import by_id, parse_page, text_of
from in_process import InProcess
from program import Program
from rated_papers import make_warehouse, paper, result


def test_a_new_home_reports_on_the_starter_data_with_no_data_frame_library(tmp_path, small_starter):
    path = tmp_path / "new folder" / "trends.html"
    done = Program(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1")("report", "-o", path, "--domain", "CV")
    assert done.stdout == f"{path}\n"
    page = parse_page(path.read_text(encoding="utf-8"))
    assert len(page.findall(".//svg")) > 9 and "Vision" in text_of(by_id(page, "records"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "altair" in imported and not imported & {"pandas", "polars", "pyarrow", "prefect", "pandera"}


def test_a_mistyped_domain_names_the_nearest_and_writes_nothing(tmp_path):
    program = InProcess(tmp_path / "home")
    done = program("report", "-o", tmp_path / "r.html", "--domain", "vison", status=2)
    assert "Did you mean 'vision'?" in done.stderr and not (tmp_path / "r.html").exists()


def test_a_correction_moves_the_charts_and_is_marked(tmp_path):
    program = InProcess(tmp_path / "home")
    make_warehouse(program.home, [paper("a", result(0.5))])
    [record] = program.column("SELECT record_id FROM attack_records")
    program("correct", record, "--set", "domain=speech", "--reason", "it attacks audio")
    program("report", "-o", tmp_path / "r.html")
    page = parse_page((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "Speech" in text_of(by_id(page, "chart_papers_by_domain").find(".//svg"))
    assert "read by the LLM, corrected" in text_of(by_id(page, "records"))
    assert "Corrections have changed 1 record." in text_of(by_id(page, "evidence"))
