import os
import signal
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "workers/examples"


@pytest.fixture(scope="module")
def service(serve_for_module, tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "writer.toml"
    config.write_text('[Writer]\r\ntext = "un café noir un"\r\n', "utf-8-sig")
    targets = [EXAMPLES / name for name in ("export.py", "model.py", "pipeline.py")]
    return serve_for_module(*targets, "--config", config, "--workers", 2)


def test_a_customers_exports_take_turns_and_a_repeat_is_merged(service):
    http, request = service.http, {"customer": "ada", "pages": 3, "dispatch": {"dedupKey": "ada"}}
    first = http.submit("/exports", request)
    http.active(first)
    second, repeat = http.submit("/exports", request), http.submit("/exports", request)
    assert first["@id"] != second["@id"] == repeat["@id"]
    assert http.finished(first)["endTime"] <= http.finished(second)["startTime"]


def test_a_killed_export_resumes_with_the_pages_that_it_saved(service):
    http = service.http
    action = http.submit("/exports", {"customer": "bo", "pages": 5})
    http.until(action, lambda kind, _: kind == "progress")
    for process in service.processes():
        command = " ".join(process.cmdline())
        if "actiond worker" in command and "export.py" in command:
            os.kill(process.pid, signal.SIGKILL)
    done = http.finished(action)
    assert done["execution"]["attempt"] == 2
    rows = http.get(done["result"]["contentUrl"]).text.split()
    assert rows == ["order,total", *(f"{order},{order * 5}" for order in range(500))]
    percents = [
        data["progress"]["value"] for _, kind, data in http.events(action) if kind == "progress"
    ]
    assert percents.count(20) == 1


def test_the_model_streams_what_its_config_taught_it(service):
    action = service.http.submit("/completions", {"prompt": "un", "tokens": 6})
    events = list(service.http.events(action))
    tokens = [token for _, kind, data in events if kind == "output" for token in data["chunks"]]
    assert tokens == [" café", " noir", " un"] * 2
    assert events[-1][2]["result"] == "".join(tokens)


@pytest.mark.parametrize(
    ("texts", "result"),
    [
        (["a b", "B c", ""], {"words": {"a": 1, "b": 2, "c": 1}, "failed": 1}),
        ([], {"words": {}, "failed": 0}),
    ],
)
def test_the_pipeline_adds_up_its_children(service, texts, result):
    assert service.http.run("/tallies", {"texts": texts})["result"] == result
