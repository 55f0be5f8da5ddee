"""`serve` outlives a time in which it cannot start a component."""

import sys

import psutil
import pytest

from tests.support.service import is_running, wait_until

TASKS = "from actiond import action\n@action\ndef version() -> int:\n    return {}\n"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit")


@pytest.mark.parametrize("cause", ["death", "reload"])
def test_a_component_is_started_once_descriptors_are_free_again(serve, tmp_path, cause):
    (tasks := tmp_path / "tasks.py").write_text(TASKS.format(1))
    service = serve("tasks.py", *(["--reload"] if cause == "reload" else []))
    assert service.http.run("/version", {})["result"] == 1
    process = psutil.Process(service.process.pid)
    limits = process.rlimit(psutil.RLIMIT_NOFILE)
    process.rlimit(psutil.RLIMIT_NOFILE, (3, limits[1]))
    tasks.write_text(TASKS.format(22))
    if cause == "death":
        pool = service.part("pool")
        children = pool.children()
        pool.kill()
        # An orphaned worker can still take an action in the moment before it dies.
        wait_until(lambda: not any(is_running(child.pid) for child in children))

    def has_failed_twice():
        assert service.process.poll() is None, service.log
        return service.log.count("cannot start a component") >= 2

    wait_until(has_failed_twice)
    process.rlimit(psutil.RLIMIT_NOFILE, limits)
    assert service.http.run("/version", {})["result"] == 22
