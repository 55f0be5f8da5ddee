"""Fails an action that has not started by its `expires`."""

import math

from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.timestamps import timestamp

_BATCH_SIZE = 200


class Expiry(Rule):
    due = 0.0
    record_fields = ("dispatch",)

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.dispatch and record.expires_at is not None:
            self.due = min(self.due, record.expires_at)

    def tick(self) -> None:
        for record in self.store.actions.expired_at(self.clock.now, _BATCH_SIZE):
            reason = f"it had not started by {timestamp(record.expires_at or 0)}"
            self.operations.fail(record, "Expired", reason)
        following = self.store.actions.next_to_expire()
        self.due = (following.expires_at or 0) if following else math.inf
