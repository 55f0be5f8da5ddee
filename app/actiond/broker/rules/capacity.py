"""Refuses new work when a queue or the disk is full, and starts none that the disk cannot hold."""

import shutil

import structlog

from actiond.blobs.folder import check_free_space
from actiond.broker.batch import Batch
from actiond.broker.rule import Rule
from actiond.model.limits import MIB
from actiond.model.problems import Refused
from actiond.store.space import reusable_bytes

_TRUST_SECONDS = 0.05  # how long one look at the disk holds
# Accepted work may use half of `min_free`, or all but this much if that is more.
_ROOM_TO_DELETE = 64 * MIB

log = structlog.get_logger()


class Capacity(Rule):
    _roomy_until = -1.0
    _may_start_until = -1.0
    _is_full = False

    def check(self, batch: Batch) -> None:
        if batch.sender.internal:
            return
        options = self.ledger.options
        adding: dict[str, int] = {}
        for entry in batch.entries:
            if entry.is_new:
                adding[entry.submission.queue] = adding.get(entry.submission.queue, 0) + 1
        if adding and options.store is None and self.clock.serving > self._roomy_until:
            check_free_space(self._free_bytes(options.limits.min_free), options.limits)
            self._roomy_until = self.clock.serving + _TRUST_SECONDS
        for name, count in adding.items():
            queue = self.ledger.queues.by_name.get(name)
            if queue and queue.waiting + count > options.limits.max_waiting:
                limit = options.limits.describe("max_waiting")
                raise Refused(429, f"{name} is at its limit of waiting actions, {limit}")

    def has_room_to_start(self, running: int) -> bool:
        """Whether room to delete would be left if each running attempt gave the largest result."""
        options = self.ledger.options
        if options.store is not None or self.clock.serving < self._may_start_until:
            return True
        floor = min(options.limits.min_free // 2, _ROOM_TO_DELETE)
        # A result is written twice: to the WAL, and then to the database.
        needed = floor + running * 2 * options.limits.max_result_size
        free = self._free_bytes(needed)
        if free >= needed + _ROOM_TO_DELETE:
            self._may_start_until = self.clock.serving + _TRUST_SECONDS
        if free < floor and not self._is_full:
            log.error("the disk is nearly full: no action starts until space is freed", free=free)
        self._is_full = free < floor
        return free >= needed

    def _free_bytes(self, wanted: int) -> int:
        """The disk's free space, and SQLite's free pages too if that is less than is wanted."""
        free = shutil.disk_usage(self.ledger.options.data).free
        return free if free >= wanted else free + reusable_bytes(self.store.database)
