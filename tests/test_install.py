"""The wheel holds the whole product, and works away from the checkout."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FOLDERS = list(PYPROJECT["tool"]["setuptools"]["package-dir"].values())
DEPENDENCIES = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    copy = tmp_path_factory.mktemp("tree")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    return copy


@pytest.fixture(scope="module")
def wheel(tree, tmp_path_factory):
    """Built by way of the source archive, so that a file missing from either shows."""
    output = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-P", "-m", "build", "--no-isolation", "--outdir", output, cwd=tree)
    return next(output.glob("*.whl"))


def test_the_wheel_holds_every_file_of_every_folder_and_nothing_else(tree, wheel):
    files = [path for folder in FOLDERS for path in (tree / folder).rglob("*") if path.is_file()]
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"attackbase/{path.relative_to(tree).as_posix()}" for path in files}
    assert {f"attackbase/{folder}/py.typed" for folder in FOLDERS} <= packed


def test_the_demo_and_the_web_app_run_from_the_wheel(wheel, tmp_path):
    place = tmp_path / "venv"
    venv.create(place, symlinks=True)
    python = place / "bin" / "python"
    install = ("install", "--python", python, "--no-index", "--no-deps", "--no-cache", "--offline", wheel)
    run(sys.executable, "-m", "uv", "pip", *install, cwd=tmp_path)
    # Lends the dependencies. Python reads no .pth file in a folder added this way, so the editable install stays out.
    packages = next(place.glob("lib/python*/site-packages"))
    (packages / "lent.pth").write_text(f"{sysconfig.get_path('purelib')}\n{sysconfig.get_path('platlib')}\n")

    origin = run(python, "-c", "import attackbase.flows as flows; print(flows.__file__)", cwd=tmp_path)
    assert Path(origin.strip()).resolve().is_relative_to(packages.resolve())
    output = run(place / "bin" / "attackbase", "demo", "--home", tmp_path / "home", cwd=tmp_path)
    assert re.search(r"Leaky Patient Models +membership_inference .* 41\.8%", output)
    # The only report on the whole of the starter data.
    assert (tmp_path / "home/demo/starter/report.html").read_text(encoding="utf-8").count("<svg") > 9

    command = [place / "bin" / "attackbase", "serve", "--port", "0", "--home", tmp_path / "home" / "demo"]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[3], timeout=120, trust_env=False) as client:
                assert "Leaky Patient Models" in client.get("/?view=papers&q=leaky").text
                assert client.get("/static/sheet.js").is_success
        finally:
            server.terminate()


def test_every_library_that_the_source_imports_is_declared():
    modules = set()
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    for_users = DEPENDENCIES + [line for extra, lines in EXTRAS.items() if extra != "dev" for line in lines]
    declared = {canonicalize_name(Requirement(line).name) for line in for_users}
    providers = packages_distributions()
    undeclared = {
        module
        for module in modules - sys.stdlib_module_names - {"attackbase"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
    assert undeclared == set()


def test_the_lock_pins_every_requirement_and_names_no_place():
    lines = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if not line.startswith("#")]
    assert [line for line in lines if not re.fullmatch(r"[\w-]+==[\w.+!]+( ; [^/]+)?", line)] == []
    pins = [line.partition(" ")[0].split("==") for line in lines]
    wanted = map(Requirement, DEPENDENCIES + [line for extra in EXTRAS.values() for line in extra])
    unmet = [
        str(requirement)
        for requirement in wanted
        if not any(name == canonicalize_name(requirement.name) and pin in requirement.specifier for name, pin in pins)
    ]
    assert unmet == [], "run ./run lock"
