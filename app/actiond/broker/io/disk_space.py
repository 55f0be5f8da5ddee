"""Watches the free space on a SQLite store's disk, so that accepted work can always be stored."""

import shutil
import sys

import structlog

from actiond.blobs.folder import check_free_space
from actiond.broker.state import BrokerState
from actiond.model.limits import MIB
from actiond.store.sqlite.space import reusable_bytes

_CACHE_SECONDS = 0.05  # While there is plenty of room, one reading of the disk serves this long.
# Accepted work may use half of `min_free`, or all but this much if that is more.
_ROOM_TO_DELETE = 64 * MIB

log = structlog.get_logger()


class DiskSpace:
    def __init__(self, state: BrokerState) -> None:
        self._state = state
        self._options = options = state.options
        self._is_watched = options.store is None and options.limits.min_free > 0
        self._has_room_until = self._max_attempts_until = -1.0
        self._max_attempts = sys.maxsize

    def check_room_for_submit(self) -> None:
        limits, now = self._options.limits, self._state.clock.uptime
        if self._is_watched and now > self._has_room_until:
            free = shutil.disk_usage(self._options.data).free
            if free < limits.min_free:
                free += reusable_bytes(self._state.store.database)
            check_free_space(free, limits)
            self._has_room_until = now + _CACHE_SECONDS

    def max_attempts(self) -> int:
        """Return how many attempts could store the largest result, and leave room to delete."""
        limits, now = self._options.limits, self._state.clock.uptime
        if not self._is_watched or now < self._max_attempts_until:
            return self._max_attempts
        floor = min(limits.min_free // 2, _ROOM_TO_DELETE)
        largest = max(1, limits.max_result_size)
        on_disk = free = shutil.disk_usage(self._options.data).free
        if on_disk >= floor + _ROOM_TO_DELETE:
            self._max_attempts_until = now + _CACHE_SECONDS
        else:
            free += reusable_bytes(self._state.store.database)
        # A result is written twice: to the WAL, which cannot use free pages, and to the database.
        if free >= floor and on_disk >= min(floor, largest):
            self._max_attempts = max(1, min(free - floor, on_disk) // (2 * largest))
        elif self._max_attempts:
            self._max_attempts = 0
            log.error("the disk is nearly full: no action starts until space is freed", free=free)
        return self._max_attempts
