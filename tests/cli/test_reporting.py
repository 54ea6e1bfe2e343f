from html_page import by_id, parse_page, text_of
from program import Program


def test_a_new_home_reports_on_the_starter_data_with_no_data_frame_library(tmp_path):
    path = tmp_path / "new folder" / "trends.html"
    done = Program(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1")("report", "-o", path, "--domain", "CV")
    assert done.stdout == f"{path}\n"
    page = parse_page(path.read_text(encoding="utf-8"))
    assert len(page.findall(".//svg")) > 9 and "Vision" in text_of(by_id(page, "records"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "altair" in imported and not imported & {"pandas", "polars", "pyarrow", "prefect", "pandera"}


def test_a_mistyped_domain_names_the_nearest_and_writes_nothing(program, tmp_path):
    done = program("report", "-o", tmp_path / "r.html", "--domain", "vison", status=2)
    assert "Did you mean 'vision'?" in done.stderr and not (tmp_path / "r.html").exists()
