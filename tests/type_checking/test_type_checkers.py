"""mypy and pyright accept the manual's workflows, and refuse each wrong line of uses.py."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.manual import ROOT, block, blocks

HERE = Path(__file__).parent
PYRIGHT = HERE / "node_modules/.bin/pyright"
WRONG = {
    ("uses.py", number)
    for number, line in enumerate((HERE / "uses.py").read_text().splitlines(), 1)
    if line.endswith("  # wrong")
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for path in (HERE / "uses.py", ROOT / "tests/docs/shop.py"):
        shutil.copy(path, folder)
    (folder / "tasks.py").write_text(block("python", "workflows.md", "def refund"))
    examples = [text for page, text in blocks("python") if page == "workflows.md"]
    examples.append(block("python", "client.md", "prepare("))
    for number, text in enumerate(examples):
        (folder / f"example_{number}.py").write_text(text)
    return folder


def test_mypy_refuses_just_the_wrong_lines(project):
    # It runs with the repository's strict settings, so it shares the cache of `make lint`.
    command = ["env", f"MYPYPATH={project}", sys.executable, "-m", "mypy", "--output=json", project]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    found = map(json.loads, done.stdout.splitlines())
    errors = {
        (Path(each["file"]).name, each["line"]) for each in found if each["severity"] == "error"
    }
    assert errors == WRONG, done.stderr


@pytest.mark.skipif(
    not PYRIGHT.exists(), reason="pyright is not installed: make test installs it with npm"
)
def test_pyright_refuses_just_the_wrong_lines(project):
    command = [PYRIGHT, "--outputjson", "--pythonpath", sys.executable]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    found = json.loads(done.stdout)["generalDiagnostics"]
    errors = {(Path(each["file"]).name, each["range"]["start"]["line"] + 1) for each in found}
    assert errors == WRONG
