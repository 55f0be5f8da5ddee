"""Deciding which places in a pool should hold a process."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from actiond.wire.work import Demand


class Elasticity:
    def __init__(self, most: int, concurrency: int, shrink_after: float) -> None:
        self.most = most
        self._concurrency = concurrency
        self._shrink_after = shrink_after
        self._idle_since: dict[int, float] = {}  # by place

    def places(
        self, current: set[int], ready: Mapping[str, int], demand: Demand, now: float
    ) -> set[int]:
        """`ready` gives the place of each worker that takes work. The other places soon will."""
        idle = [ready[worker] for worker in demand.idle if worker in ready]
        self._idle_since = {place: self._idle_since.get(place, now) for place in idle}
        if demand.waiting and not idle:
            wanted = len(ready) + math.ceil(demand.waiting / self._concurrency)
            free = sorted(set(range(self.most)) - current)
            return current | set(free[: max(0, wanted - len(current))])
        spare = {p for p, since in self._idle_since.items() if now - since >= self._shrink_after}
        return current - spare or {min(current)}


def usable_cores(root: Path = Path("/")) -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return min([len(os.sched_getaffinity(0)), *map(math.ceil, _quotas(root))])


def _quotas(root: Path) -> Iterator[float]:
    """Those of its cgroups and of their ancestors, in cores."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            for each in (group, *group.parents):
                folder = root / "sys/fs/cgroup" / controllers / each
                with contextlib.suppress(OSError):
                    quota, period = " ".join((folder / name).read_text() for name in names).split()
                    if quota.isdigit():  # no limit is "max" or -1
                        yield int(quota) / int(period)
