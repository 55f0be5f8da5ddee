"""Deciding how many worker processes a pool needs. Each one fills a numbered slot."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from actiond.wire.work import Demand


class Autoscaler:
    def __init__(self, maximum: int, concurrency: int, shrink_after: float) -> None:
        self.maximum = maximum
        self._concurrency = concurrency
        self._shrink_after = shrink_after
        self._idle_since: dict[int, float] = {}  # The keys are slots.

    def slots(
        self, current: set[int], ready: Mapping[str, int], demand: Demand, now: float
    ) -> set[int]:
        """Return the slots that should have a worker.

        `ready` gives the slot of each worker that takes work. The other workers are still starting.
        """
        idle = [ready[worker] for worker in demand.idle if worker in ready]
        self._idle_since = {slot: self._idle_since.get(slot, now) for slot in idle}
        if demand.waiting and not idle:
            wanted = len(ready) + math.ceil(demand.waiting / self._concurrency)
            free = sorted(set(range(self.maximum)) - current)
            return current | set(free[: max(0, wanted - len(current))])
        spare = {p for p, since in self._idle_since.items() if now - since >= self._shrink_after}
        return current - spare or {min(current)}


def usable_cores(root: Path = Path("/")) -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return min([len(os.sched_getaffinity(0)), *map(math.ceil, _quotas(root))])


def _quotas(root: Path) -> Iterator[float]:
    """Yield the CPU quotas of this process's cgroups and their ancestors, in cores."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            for each in (group, *group.parents):
                folder = root / "sys/fs/cgroup" / controllers / each
                with contextlib.suppress(OSError):
                    quota, period = " ".join((folder / name).read_text() for name in names).split()
                    if quota.isdigit():  # An unlimited quota is "max" or -1.
                        yield int(quota) / int(period)
