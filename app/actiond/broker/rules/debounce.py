"""With `debounce`, each submit gives the waiting action of its `dedupKey` new input and time."""

import math

from actiond.broker.actions.batch import Batch
from actiond.broker.rules.base import Rule
from actiond.model.action.dispatch import Dispatch
from actiond.model.action.record import Record


class Debounce(Rule):
    reads_dispatch = True

    def check(self, batch: Batch) -> None:
        batch.match_dedup_keys(self._unbegun, debounced=True)

    def _unbegun(self, queue: str, owner: str, key: str) -> Record | None:
        """An action that waits for a retry, or is one, has begun and so must keep its input."""
        record = self.store.actions.last_with_dedup_key(queue, owner, key)
        if record is None or record.attempt or record.retry_of:
            return None
        return record if (record.expires_at or math.inf) > self.clock.now else None

    def accepted(self, batch: Batch, added: list[Record]) -> None:
        for entry in batch.entries:
            dispatch = entry.submission.dispatch
            if not (
                dispatch and dispatch.debounce is not None and (record := entry.original.record)
            ):
                continue
            is_new = record.last_event == 0
            # An @id that was already known is neither new nor an alias, and changes nothing.
            if entry.is_alias or is_new:
                # It leaves the ready list first, so that its old key's slot goes to another action.
                self.operations.move(record, "blocked")
                if entry.is_alias:
                    self.operations.replace_input(batch.sender, record, entry.submission)
                record.ready_at = self._start_time(record, dispatch)
                self.operations.enqueue(record)
                if not is_new:
                    self.operations.announce(record)

    def _start_time(self, record: Record, latest: Dispatch) -> float:
        assert record.dispatch and latest.debounce is not None
        delays = [
            each.max_delay for each in (record.dispatch, latest) if each.max_delay is not None
        ]
        deadline = record.submitted_at + min(delays, default=math.inf)
        quiet_at = min(self.clock.now + latest.debounce, deadline)
        return max(quiet_at, record.dispatch.start_after(record.submitted_at))
