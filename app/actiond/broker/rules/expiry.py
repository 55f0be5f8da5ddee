"""Fails an action that has not started by its `expires`."""

import math

from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.action.rendering import error_json
from actiond.model.timestamps import timestamp

_STEP = 200


class Expiry(Rule):
    due = 0.0
    record_fields = ("dispatch",)

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.dispatch and record.expires_at is not None:
            self.due = min(self.due, record.expires_at)

    def tick(self) -> None:
        actions = self.store.actions
        for record in actions.select(
            "expires_at <= ? ORDER BY expires_at LIMIT ?", (self.clock.now, _STEP)
        ):
            reason = f"it had not started by {timestamp(record.expires_at or 0)}"
            self.ledger.finish(record, "failed", error_json("Expired", reason))
        following = actions.first("expires_at IS NOT NULL ORDER BY expires_at")
        self.due = (following.expires_at or 0) if following else math.inf
