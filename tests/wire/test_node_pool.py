import subprocess
from pathlib import Path

import pytest

from tests.support.programs import needs_program
from tests.support.service import free_port, wait_until

EXAMPLE = Path(__file__).parents[2] / "workers/examples/node"

pytestmark = [
    needs_program("node"),
    pytest.mark.skipif(
        not (EXAMPLE / "node_modules").exists(), reason=f"run `npm install` in {EXAMPLE}"
    ),
]


@pytest.fixture
def cluster(start_cluster):
    cluster = start_cluster()
    standby = f"tcp://127.0.0.1:{free_port()}"
    with subprocess.Popen(["node", EXAMPLE / "pool.js", f"{standby},{cluster.url}"]) as pool:
        try:
            wait_until(lambda: "CountAction" in cluster.http.get("/queues").text)
            yield cluster
            assert pool.poll() is None
        finally:
            pool.kill()


def test_the_node_pool_reports_progress_and_honours_a_cancel_across_a_broker_restart(cluster):
    http = cluster.http
    short = http.submit("/count", {"to": 4, "name": "Zoë\n😀"})
    events = [(kind, data) for _, kind, data in http.events(short)]
    progress = [data["progress"]["value"] for kind, data in events if kind == "progress"]
    assert progress == [25, 50, 75, 100]
    done = events[-1][1]
    assert done["actionStatus"] == "CompletedActionStatus"
    assert (done["result"], done["name"]) == ("counted to 4 ✓", "Zoë\n😀")

    long = http.submit("/count", {"to": 100_000})
    http.until(long, lambda kind, _: kind == "progress")
    cluster.broker.kill()
    cluster.broker.start()
    wait_until(lambda: http.answers("/readyz"))
    http.post(long["execution"]["url"] + "/cancel").raise_for_status()
    canceled = http.finished(long)
    assert canceled["actionStatus"] == "CanceledActionStatus"
    assert canceled["execution"]["attempt"] == 1
    assert http.run("/count", {"to": 1})["result"] == "counted to 1 ✓"
