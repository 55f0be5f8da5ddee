from pathlib import Path

import pytest

from actiond.model.errors import SetupError
from actiond.service import Broker, Pool
from tests.support.service import Http, Part, free_port, is_running, wait_until

TASKS = Path(__file__).parents[2] / "workers" / "examples" / "tasks.py"


def test_an_embedded_broker_and_pool_run_actions_and_tell_of_changes(tmp_path):
    changes, port = [], free_port()
    with (
        Broker("tcp://127.0.0.1:*", data=tmp_path / "data", on_change=changes.append) as broker,
        Pool(TASKS, broker.url, workers=1),
        Http(port) as http,
    ):
        gateway = Part(tmp_path, "gateway", "--broker", broker.url, "--port", port)
        try:
            wait_until(lambda: http.answers("/readyz"))
            assert http.run("/counts/ada", {"steps": 0})["result"] == {"counted": 0}
            [pool] = http.get("/pools").json()
        finally:
            gateway.kill()
        wait_until(lambda: changes[-1] and changes[-1][0]["completed"] == 1)
    assert not any(is_running(each["pid"]) for each in (pool, *pool["workers"]))
    Broker("tcp://127.0.0.1:*", data=tmp_path / "data").listen().stop()


def test_a_pool_that_cannot_start_raises(tmp_path):
    with Broker("tcp://127.0.0.1:*", data=tmp_path) as broker, pytest.raises(SetupError):
        Pool(tmp_path / "missing.py", broker.url).listen()
