"""Orders the owners in one queue: fewest running first, then the one served longest ago."""

import heapq
from typing import TypeAlias

from actiond.store.tables.owners import OwnerCounts

_Place: TypeAlias = tuple[int, int, str]  # its held actions, its last token and the owner


class OwnerTurns:
    """A change adds an entry to the heap. The outdated one is dropped when it reaches the top."""

    def __init__(self, counts: OwnerCounts, queue: str) -> None:
        self.shares = counts.of[queue]
        self._changed = counts.changed[queue]
        self._places: dict[str, _Place] = {}  # for each owner that has a ready action
        self._heap: list[_Place] = []
        self._passed: list[str] = []

    @property
    def is_contested(self) -> bool:
        return len(self._places) > 1

    def first(self) -> str | None:
        places, heap = self._places, self._heap
        while self._changed:
            share = self.shares[owner := self._changed.pop()]
            if share.ready:
                places[owner] = (share.held, share.last_token, owner)
                heapq.heappush(heap, places[owner])
            else:
                places.pop(owner, None)
        if len(heap) > 2 * len(places) + 100:
            heap[:] = sorted(places.values())
        while heap and places.get(heap[0][2]) != heap[0]:
            heapq.heappop(heap)
        return heap[0][2] if heap else None

    def pass_over(self, owner: str) -> None:
        """Leave out an owner none of whose actions can start, until `start_over`."""
        del self._places[owner]
        self._passed.append(owner)

    def start_over(self) -> None:
        self._changed.update(self._passed)
        self._passed.clear()
