import contextlib
import resource
import shutil
import subprocess
import tempfile

import psutil
import pytest

from tests.faults.watching import TASKS, begin, journal, outcome
from tests.gateway.checks import new_iri, problem
from tests.pool.talk import release
from tests.support.service import wait_until


def mount_small_disk(folder, size="16m"):
    command = ["mount", "-t", "tmpfs", "-o", f"size={size}", "actiond-test", folder]
    return subprocess.run(command, capture_output=True).returncode == 0


def can_mount():
    with tempfile.TemporaryDirectory() as folder:
        return mount_small_disk(folder) and subprocess.run(["umount", folder]).returncode == 0


@contextlib.contextmanager
def filled(cluster):
    filler = cluster.folder / ".actiond" / "filler"
    with contextlib.suppress(OSError):  # The broker may take some of the space meanwhile.
        filler.write_bytes(bytes(shutil.disk_usage(filler.parent).free))
    yield
    filler.unlink()


@contextlib.contextmanager
def size_limited(cluster):
    """The broker can write to no file, its log included. This needs no privilege."""
    broker = psutil.Process(cluster.broker.process.pid)
    limits = broker.rlimit(resource.RLIMIT_FSIZE)
    broker.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    broker.rlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture(params=[size_limited, filled] if can_mount() else [size_limited])
def no_room(request, tmp_path):
    if request.param is filled:
        (data := tmp_path / ".actiond").mkdir()
        assert mount_small_disk(data)
        request.addfinalizer(lambda: subprocess.run(["umount", "--lazy", data], check=True))
    return request.param


def test_a_full_disk_is_a_503_that_loses_nothing_accepted_and_heals(no_room, start_cluster):
    cluster = start_cluster(("--min-free", 0), ("--min-free", 0))
    http = cluster.http
    cluster.add_pool(TASKS, "--workers", 1)
    running, _ = begin(cluster, "/job", "running")
    waiting = [http.submit("/job") for _ in range(5)]
    refused = {"@id": new_iri(), "test:pad": "x" * 100_000}
    with no_room(cluster):
        release(cluster, "running")
        for _ in range(3):
            response = http.post("/job", json=refused)
            assert "the store is unavailable" in problem(response, 503)["detail"]
            assert response.headers["retry-after"]
    wait_until(lambda: http.post("/job", json=refused).is_success)
    accepted = [running, *waiting, http.submit("/job", refused)]
    assert {outcome(cluster, action) for action in accepted} == {("Completed", 1)}
    assert len(journal(cluster, "running")) == 1
    assert len(http.get("/actions").json()["itemListElement"]) == len(accepted)


def test_below_min_free_submits_are_refused_while_accepted_work_finishes(start_cluster):
    cluster = start_cluster()
    http, broker = cluster.http, cluster.broker
    cluster.add_pool(TASKS, "--workers", 1)
    accepted = [begin(cluster, "/job", "running")[0], http.submit("/job")]
    broker.kill()
    broker.arguments += ["--min-free", str(2 * shutil.disk_usage(cluster.folder).total)]
    broker.start()
    wait_until(lambda: http.answers("/queues"))
    assert "--min-free" in problem(http.post("/job"), 503)["detail"]
    release(cluster, "running")
    assert {outcome(cluster, action) for action in accepted} == {("Completed", 1)}


LARGE_RESULTS = """
from actiond import action

@action
def large():
    return "x" * 900_000
"""
needs_mount = pytest.mark.skipif(not can_mount(), reason="it needs the right to mount a tmpfs")


@pytest.fixture
def small_service(serve, tmp_path):
    (data := tmp_path / ".actiond").mkdir()
    assert mount_small_disk(data, "48m")
    (tmp_path / "large.py").write_text(LARGE_RESULTS)
    yield serve("large.py", "--workers", 2, "--min-free", "16MiB")
    subprocess.run(["umount", "--lazy", data], check=True)


def fill_with_results(service):
    """Accept more than the disk can hold, and wait until it stops starting actions."""
    http = service.http
    http.post("/queues/LargeAction/pause")
    actions = [http.submit("/large") for _ in range(60)]
    http.post("/queues/LargeAction/resume")
    wait_until(lambda: "no action starts" in service.log)
    assert "--min-free" in problem(http.post("/large"), 503)["detail"]
    return actions


@needs_mount
def test_large_results_leave_room_to_delete_and_then_all_goes_on(small_service):
    http = small_service.http
    for action in fill_with_results(small_service):
        assert outcome(small_service, action) == ("Completed", 1)
        assert http.delete(action["execution"]["url"]).is_success
    assert "the store is unavailable" not in small_service.log
    assert outcome(small_service, http.submit("/large")) == ("Completed", 1)
    wait_until(lambda: http.post("/blobs", content=b"text").is_success)


@needs_mount
def test_a_short_keep_empties_a_store_whose_disk_another_program_filled(small_service):
    http = small_service.http
    fill_with_results(small_service)
    small_service.stop()
    with filled(small_service):
        small_service.arguments += ["--keep", "1s"]
        small_service.start()
        wait_until(lambda: http.get("/actions?limit=1").json().get("itemListElement") == [], 60)
        assert outcome(small_service, http.submit("/large")) == ("Completed", 1)


@needs_mount
def test_a_delete_succeeds_after_another_program_fills_the_disk(small_service):
    http = small_service.http
    url = fill_with_results(small_service)[0]["execution"]["url"]
    with filled(small_service):
        wait_until(lambda: http.delete(url).is_success)
        assert http.get(url).status_code == 404
