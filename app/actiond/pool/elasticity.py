"""Deciding which places in a pool should hold a process."""

import math
from collections.abc import Mapping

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
