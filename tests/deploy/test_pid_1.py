"""actiond as a container's first process, in a PID namespace of its own."""

import re
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.deploy.files import DEPLOY
from tests.support.service import Http, Part, free_port, wait_until

UNSHARE = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
DOCKER_STOP_SECONDS = 10
TASKS = """
import os, subprocess, time
from actiond import action

@action
def leave_orphan() -> int:
    return int(subprocess.check_output("sleep 0.1 & echo $!", shell=True))

@action
def exists(pid: int) -> bool:
    return os.path.exists(f"/proc/{pid}")

@action
def slow() -> str:
    time.sleep(float(os.environ["SLOW_SECONDS"]))
    return "done"
"""

pytestmark = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode != 0,
    reason="unshare cannot make a PID namespace here",
)


class Container(Part):
    def start(self):
        with self.log_path.open("ab") as log:
            command = [*UNSHARE, sys.executable, "-m", "actiond.cli", *self.arguments]
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdout=log, stderr=log
            )
        wait_until(lambda: "pool ready" in self.log, 60, "the pool to be ready")

    def stop(self):
        [first] = psutil.Process(self.process.pid).children()
        first.terminate()
        return self.process.wait(60)


@pytest.fixture
def contain(tmp_path):
    (tmp_path / "tasks.py").write_text(TASKS)
    started = []

    def start(*arguments, env=None):
        started.append(Container(tmp_path, *arguments, env=env))
        return started[-1]

    yield start
    for each in started:
        each.kill()


def assert_orphans_are_reaped(http):
    pid = http.run("/leave-orphan", {})["result"]
    wait_until(lambda: not http.run("/exists", {"pid": pid})["result"], 10, "the orphan's end")


def test_serve_reaps_orphans(contain):
    contain("serve", "tasks.py", "--port", port := free_port())
    with Http(port) as http:
        assert_orphans_are_reaped(http)


def test_pool_reaps_orphans(contain, start_cluster):
    cluster = start_cluster()
    pool = contain("pool", "tasks.py", "--broker", cluster.url)
    assert_orphans_are_reaped(cluster.http)
    assert pool.stop() == 0


def test_the_exit_status_is_the_commands():
    command = [*UNSHARE, sys.executable, "-m", "actiond.cli", "no-such-command"]
    assert subprocess.run(command, capture_output=True).returncode == 2


def test_the_image_drains_within_dockers_stop_and_the_rest_spend_nothing(contain, serve):
    [drain] = re.findall(r"ACTIOND_DRAIN=(\d+)", (DEPLOY.parent / "Dockerfile").read_text())
    assert int(drain) <= DOCKER_STOP_SECONDS / 2
    env = {"ACTIOND_DRAIN": drain, "SLOW_SECONDS": "100"}
    container = contain("serve", "tasks.py", "--port", port := free_port(), env=env)
    with Http(port) as http:
        http.active(action := http.submit("/slow", {}))
    assert container.stop() == 0
    assert f"seconds={drain}" in container.log
    restarted = serve("tasks.py", env={"SLOW_SECONDS": "0"})
    assert restarted.http.finished(action).get("result") == "done"
    assert "WorkerLost" not in str(list(restarted.http.events(action)))
