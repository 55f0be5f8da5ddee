"""Holds an action until its time: a delay, the wait before a retry, or a deferral."""

import math

from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record

_BATCH_SIZE = 500


class Delay(Rule):
    due = 0.0

    def holds(self, record: Record) -> Phase | None:
        if record.ready_at <= self.clock.now:
            return None
        self.due = min(self.due, record.ready_at)
        return "delayed"

    def tick(self) -> None:
        for record in self.store.actions.delayed_until(self.clock.now, _BATCH_SIZE):
            self.operations.enqueue(record)
        following = self.store.actions.next_delayed()
        self.due = following.ready_at if following else math.inf

    def clock_stepped(self, step: float) -> None:
        # An action that is already ready moves too if its time is now ahead. Otherwise it would
        # be delayed when it next comes back to wait.
        earlier_now = min(self.clock.now, self.clock.now - step)
        actions, last_seq = self.store.actions, 0
        while records := actions.not_ready_at(earlier_now, last_seq, _BATCH_SIZE):
            for record in records:
                record.ready_at = _ready_after_step(record, step)
                actions.save(record)
            last_seq = records[-1].seq
            actions.flush()
            actions.release()
        self.due = 0.0


def _ready_after_step(record: Record, step: float) -> float:
    """A delay keeps its length, but `notBefore` names a date, and so follows the clock."""
    not_before = record.dispatch.not_before if record.dispatch and not record.attempt else None
    if record.ready_at == not_before:
        return record.ready_at
    return max(record.ready_at + step, not_before or 0.0)
