import signal
from pathlib import Path

import pytest

from tests.pool.talk import TASKS, release, start, status, told
from tests.support.service import is_running, wait_until


@pytest.fixture
def cluster(start_cluster):
    return start_cluster()


def test_a_drain_finishes_running_work_and_starts_no_more(cluster):
    pool = cluster.add_pool(TASKS)
    running, pid = start(cluster, "/gated", "running")
    pool.process.terminate()
    wait_until(lambda: "pool draining" in pool.log)
    waiting = cluster.http.submit("/echo")
    release(cluster, "running")
    assert pool.process.wait(30) == 0
    assert [status(cluster.http.current(each)) for each in (running, waiting)] == [
        "Completed",
        "Potential",
    ]
    assert told(cluster, f"exit-{pid}") == "None"


@pytest.mark.parametrize(("drain", "signals"), [(0.3, 1), (600, 2)])
def test_the_end_of_a_drain_kills_the_work_and_it_waits_again(cluster, drain, signals):
    pool = cluster.add_pool(TASKS, "--drain", drain)
    action, facts = start(cluster, "/stuck", "stuck")
    for _ in range(signals):
        pool.process.send_signal(signal.SIGINT)
        wait_until(lambda: "pool draining" in pool.log)
    assert pool.process.wait(30) == 0
    assert not any(map(is_running, facts["pids"]))
    waiting = cluster.http.current(action)
    assert status(waiting) == "Potential" and "error" not in waiting


def test_nothing_outlives_a_killed_supervisor(cluster):
    pool = cluster.add_pool(TASKS)
    _, facts = start(cluster, "/stuck", "stuck")
    pids = facts["pids"] + [process.pid for process in pool.processes()]
    pool.process.kill()
    wait_until(lambda: not any(map(is_running, pids)))
    assert not Path(facts["scratch"]).parents[1].exists()


def test_a_new_pool_removes_abandoned_scratch_but_not_a_live_pools(cluster, tmp_path):
    (abandoned := tmp_path / "actiond-scratch-old" / "worker").mkdir(parents=True)
    cluster.add_pool(TASKS, env={"TMPDIR": str(tmp_path)})
    wait_until(lambda: not abandoned.parent.exists())
    (live,) = tmp_path.glob("actiond-scratch-*")
    cluster.add_pool(TASKS, env={"TMPDIR": str(tmp_path)})
    assert live.exists()


def test_reports_made_while_the_broker_is_away_arrive_once(cluster):
    cluster.add_pool(TASKS)
    action, _ = start(cluster, "/chatter", "chatter")
    cluster.broker.kill()
    release(cluster, "chatter")
    told(cluster, "chatter.done")
    cluster.broker.start()
    wait_until(lambda: cluster.http.answers("/readyz"))
    done = cluster.http.finished(action)
    steps = [
        data["description"] for _, kind, data in cluster.http.events(done) if kind == "progress"
    ]
    assert (status(done), done["execution"]["attempt"]) == ("Completed", 1)
    assert steps == [f"step {number}" for number in range(50)]


def test_a_setup_that_fails_is_tried_again(cluster, tmp_path):
    (tmp_path / "shaky.py").write_text("""
import os, pathlib
from actiond import Worker, action

class Shaky(Worker):
    def setup(self):
        if not os.path.exists("tried"):
            pathlib.Path("tried").touch()
            raise OSError("the model is not there yet")

    @action
    def place(self):
        return os.environ["ACTIOND_WORKER_INDEX"]
""")
    pool = cluster.add_pool("shaky")
    assert "the model is not there yet" in pool.log
    assert cluster.http.run("/place")["result"] == "0"


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import no_such_module", "no_such_module"), ("import os; os._exit(7)", "status 7")],
)
def test_a_target_that_cannot_be_imported_stops_the_pool(cluster, tmp_path, source, cause):
    (tmp_path / "broken.py").write_text(source)
    pool = cluster.add("pool", "broken.py", "--broker", cluster.url)
    assert pool.process.wait(30) != 0
    assert cause in pool.log and "Traceback" not in pool.log
