"""Requests made up from the live OpenAPI document get only the answers that it describes."""

import json
import subprocess
from pathlib import Path

import pytest

SCHEMATHESIS = Path(__file__).parents[2] / "generated_clients/.venv/bin/schemathesis"
KEY = "a-key-for-schemathesis"
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance,ignored_auth"
)

pytestmark = pytest.mark.skipif(
    not SCHEMATHESIS.exists(), reason="run tests/generated_clients/install"
)


@pytest.fixture(scope="module")
def service(serve_for_module):
    # Waiting is turned off, so that a request that pauses a queue cannot block later requests.
    tasks = Path(__file__).with_name("fuzzed_tasks.py")
    started = serve_for_module(tasks, "--workers", 1, "--max-wait", 0, env={"ACTIOND_API_KEY": KEY})
    started.http.headers["Authorization"] = f"Bearer {KEY}"
    return started


def fuzz(service, document, *selection):
    options = (
        f"--checks {CHECKS} --phases examples,fuzzing --max-examples 15 --seed 1 --no-shrink "
        "--generation-database none --suppress-health-check all --request-timeout 30 --no-color"
    )
    command = [SCHEMATHESIS, "run", document, "--url", str(service.http.base_url), *options.split()]
    command += ["--header", f"Authorization: Bearer {KEY}", *selection]
    return subprocess.run(command, cwd=service.folder, capture_output=True, text=True, timeout=150)


def test_every_answer_is_in_the_document(service):
    # A stream need never end, and Schemathesis reads each answer whole.
    done = fuzz(service, f"{service.http.base_url}/openapi.json", "--exclude-path-regex", "/events")
    assert done.returncode == 0, done.stdout + done.stderr
    for kind in ("OrderAction", "SearchAction", "MeasureAction"):
        assert service.http.get("/actions", params={"type": kind}).json()["itemListElement"]


def test_an_answer_outside_the_document_is_noticed(service, tmp_path):
    document = service.http.get("/openapi.json").json()
    document["components"]["schemas"]["Health"]["properties"]["status"] = {"type": "integer"}
    (tmp_path / "wrong.json").write_text(json.dumps(document))
    done = fuzz(service, tmp_path / "wrong.json", "--include-path", "/healthz")
    assert done.returncode == 1 and '"ok" is not of type "integer"' in done.stdout, done.stdout
