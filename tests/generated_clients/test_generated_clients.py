"""Clients generated from a live service's OpenAPI document work, unedited."""

import json
import os
import shutil
import subprocess
import wave
from pathlib import Path

import pytest
from PIL import Image

from tests.support.programs import needs_program
from tests.workers.document.making import make_docx, paragraph

HERE = Path(__file__).parent
PYTHON_BIN = HERE / ".venv/bin"
NODE_BIN = HERE / "node_modules/.bin"
KEY = "a-key-for-the-generated-clients"
WORDS = "un café noir à emporter"
EXPECTED = {
    "quote": ["Zoë/7", 36, "ink"],
    "refusal": [422, "/lines/0/item"],
    "words": ["words.txt", 3],
    "download": WORDS,
    "image": [64, 48],
    "sound": "AudioObject",
    "paper": ["On Queues", "text/html"],
}


def needs_generator(path):
    reason = f"{path.name} is not installed: run tests/generated_clients/install"
    return pytest.mark.skipif(not path.exists(), reason=reason)


@pytest.fixture(scope="module")
def service(serve_for_module):
    bundled = [f"actiond_workers.{name}" for name in ("image", "av", "document")]
    service = serve_for_module(HERE / "tasks.py", *bundled, env={"ACTIOND_API_KEY": KEY})
    assert service.http.get("/actions").status_code == 401
    service.http.headers["Authorization"] = f"Bearer {KEY}"
    return service


@pytest.fixture
def project(service, tmp_path):
    """A user's folder, with the document and some files to upload."""
    (tmp_path / "openapi.json").write_bytes(
        service.http.get("/openapi.json").raise_for_status().content
    )
    (tmp_path / "words.txt").write_text(WORDS, "utf-8")
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "photo.png")
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    make_docx(tmp_path / "paper.docx", paragraph("On Queues", style="Title"), paragraph("Wait."))
    return tmp_path


def run(folder, *command):
    # The Python generator looks for its formatter on PATH.
    env = os.environ | {"PATH": f"{PYTHON_BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def report_of(service, folder, *command):
    return json.loads(run(folder, *command, f"http://127.0.0.1:{service.port}", KEY))


@needs_generator(PYTHON_BIN / "openapi-python-client")
def test_the_python_client_submits_uploads_and_reads_typed_results(service, project):
    options = "--path openapi.json --output-path generated --meta none --fail-on-warning"
    run(project, PYTHON_BIN / "openapi-python-client", "generate", *options.split())
    shutil.copy(HERE / "use_client.py", project)
    assert report_of(service, project, PYTHON_BIN / "python", "use_client.py") == EXPECTED


@needs_program("node")
@needs_generator(NODE_BIN / "openapi-ts")
def test_the_typescript_client_does_the_same_and_follows_the_stream(service, project):
    for name in ("use_client.ts", "package.json", "tsconfig.json"):
        shutil.copy(HERE / name, project)
    (project / "node_modules").symlink_to(NODE_BIN.parent)
    run(project, NODE_BIN / "openapi-ts", "--input", "./openapi.json", "--output", "generated")
    run(project, NODE_BIN / "tsc", "--strict")

    report = report_of(service, project, "node", "use_client.js")
    events = list(dict.fromkeys(report.pop("events")))  # an Active status may be sent again
    assert report == EXPECTED
    assert events[:2] == ["PotentialActionStatus", "ActiveActionStatus"]
    assert set(events[2:-1]) == {50, "half way"}
    assert events[-1] == "CompletedActionStatus"
