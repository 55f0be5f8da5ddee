"""Holds an action until its time: a delay, the wait before a retry, or a deferral."""

import math

from actiond.broker.rule import Rule
from actiond.model.lifecycle import Phase
from actiond.model.record import Record

_STEP = 500


class Delay(Rule):
    due = 0.0

    def holds(self, record: Record) -> Phase | None:
        if record.ready_at <= self.clock.now:
            return None
        self.due = min(self.due, record.ready_at)
        return "delayed"

    def tick(self) -> None:
        actions = self.store.actions
        for record in actions.select(
            "phase = 'delayed' AND ready_at <= ? ORDER BY ready_at LIMIT ?", (self.clock.now, _STEP)
        ):
            self.ledger.wait(record)
        following = actions.first("phase = 'delayed' ORDER BY ready_at")
        self.due = following.ready_at if following else math.inf
