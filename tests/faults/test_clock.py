"""A real broker notices that its wall clock was set."""

import time

from structlog.testing import capture_logs

from actiond.service import Broker
from tests.faults.watching import TASKS
from tests.support.service import Http, Part, free_port, wait_until


def test_a_running_attempt_outlives_a_step_past_its_timeout(tmp_path, monkeypatch, request):
    with capture_logs() as logs, Broker("tcp://127.0.0.1:*", data=tmp_path / "data") as broker:
        port = free_port()
        for arguments in (["gateway", "--port", port], ["pool", TASKS, "--workers", 1]):
            request.addfinalizer(Part(tmp_path, *arguments, "--broker", broker.url).kill)
        with Http(port) as http:
            wait_until(lambda: http.answers("/queues/JobAction"))
            action = http.submit("/job", {"name": "held", "dispatch": {"timeout": 600}})
            http.active(action)
            real_time = time.time
            monkeypatch.setattr(time, "time", lambda: real_time() + 3600)
            wait_until(lambda: any("stepped" in entry["event"] for entry in logs))
            assert http.get(action["execution"]["url"], headers={"Prefer": "wait=1"}).is_success
            (tmp_path / "held.go").touch()
            assert http.finished(action)["actionStatus"] == "CompletedActionStatus"
