"""Refuses new work when a queue or the disk is full, and starts none that the disk cannot hold."""

import shutil
import sys

import structlog

from actiond.blobs.folder import check_free_space
from actiond.broker.actions.batch import Batch
from actiond.broker.rules.base import Rule
from actiond.model.errors import RequestError
from actiond.model.limits import MIB
from actiond.store.sqlite.space import reusable_bytes

_TRUST_SECONDS = 0.05  # how long one look at the disk holds
# Accepted work may use half of `min_free`, or all but this much if that is more.
_ROOM_TO_DELETE = 64 * MIB

log = structlog.get_logger()


class Capacity(Rule):
    _roomy_until = -1.0
    _most = sys.maxsize
    _most_holds_until = -1.0

    def check(self, batch: Batch) -> None:
        if batch.sender.internal:
            return
        options = self.ledger.options
        adding: dict[str, int] = {}
        for entry in batch.entries:
            if entry.is_new:
                adding[entry.submission.queue] = adding.get(entry.submission.queue, 0) + 1
        if adding and options.store is None and self.clock.serving > self._roomy_until:
            check_free_space(self._free_bytes(), options.limits)
            self._roomy_until = self.clock.serving + _TRUST_SECONDS
        for name, count in adding.items():
            queue = self.ledger.queues.by_name.get(name)
            if queue and queue.waiting + count > options.limits.max_waiting:
                limit = options.limits.describe("max_waiting")
                raise RequestError(429, f"{name} is at its limit of waiting actions, {limit}")

    def most_attempts(self) -> int:
        """How many attempts could each store the largest result, and still leave room to delete."""
        options = self.ledger.options
        if options.store is not None or self.clock.serving < self._most_holds_until:
            return self._most
        floor = min(options.limits.min_free // 2, _ROOM_TO_DELETE)
        largest = max(1, options.limits.max_result_size)
        on_disk = free = shutil.disk_usage(options.data).free
        if on_disk >= floor + _ROOM_TO_DELETE:
            self._most_holds_until = self.clock.serving + _TRUST_SECONDS
        else:
            free += reusable_bytes(self.store.database)
        # A result is written twice: to the WAL, which cannot use free pages, and to the database.
        if free >= floor and on_disk >= min(floor, largest):
            self._most = max(1, min(free - floor, on_disk) // (2 * largest))
        elif self._most:
            self._most = 0
            log.error("the disk is nearly full: no action starts until space is freed", free=free)
        return self._most

    def _free_bytes(self) -> int:
        """The disk's free space. SQLite's free pages are looked up only when they can matter."""
        options = self.ledger.options
        free = shutil.disk_usage(options.data).free
        return (
            free if free >= options.limits.min_free else free + reusable_bytes(self.store.database)
        )
