"""How many cores this process may keep busy."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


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
