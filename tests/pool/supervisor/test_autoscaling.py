import os
import sys
from pathlib import Path

import pytest

from actiond.pool.supervisor.autoscaling import Autoscaler, usable_cores
from actiond.service import Pool
from actiond.wire.work import Demand
from tests.support.service import wait_until

TASKS = Path(__file__).parents[1] / "lifecycle_tasks.py"


def test_a_pool_grows_under_load_and_shrinks_when_idle(start_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cluster, wanted = start_cluster(), min(3, usable_cores())

    def size():
        return len(cluster.http.get("/pools").json()[0]["workers"])

    with Pool(TASKS, cluster.url, shrink_after=0.3, drain=0):
        assert size() == 1
        for _ in range(3):
            cluster.http.submit("/hold")
        wait_until(lambda: all((tmp_path / f"place-{n}").exists() for n in range(wanted)))
        assert size() == wanted
        (tmp_path / "release").touch()
        wait_until(lambda: size() == 1)


def test_growth_counts_the_processes_that_are_starting():
    autoscaler = Autoscaler(maximum=8, concurrency=10, shrink_after=30)
    assert autoscaler.slots({0}, {}, Demand(5, []), 0) == {0}
    assert autoscaler.slots({0}, {"a": 0}, Demand(11, []), 0) == {0, 1, 2}
    assert autoscaler.slots({0, 1, 2}, {"a": 0}, Demand(11, []), 0) == {0, 1, 2}
    assert autoscaler.slots({3}, {"a": 3}, Demand(999, []), 0) == set(range(8))


def test_only_long_idle_processes_go_and_one_stays():
    autoscaler, ready = Autoscaler(maximum=2, concurrency=1, shrink_after=30), {"a": 0, "b": 1}
    assert autoscaler.slots({0, 1}, ready, Demand(0, ["a"]), 0) == {0, 1}
    assert autoscaler.slots({0, 1}, ready, Demand(0, ["a", "b"]), 30) == {1}
    assert autoscaler.slots({1}, {"b": 1}, Demand(0, ["b"]), 99) == {1}


@pytest.mark.parametrize(
    ("group", "files"),
    [
        ("0::/pod/box", {"pod/cpu.max": "50000 100000\n", "pod/box/cpu.max": "max 100000\n"}),
        ("2:cpu:/box", {"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}),
    ],
)
def test_a_cgroup_quota_limits_the_cores(tmp_path, monkeypatch, group, files):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert usable_cores(tmp_path) == 8
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (contents | {"proc/self/cgroup": group}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == 1
