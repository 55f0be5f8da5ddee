"""Canceling an action cancels its unfinished children."""

from functools import partial

from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record


class CancelChildren(Rule):
    record_fields = ("has_next",)

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.phase == "canceled" and record.has_next:
            for child in self.store.actions.unfinished_children(record):
                self.state.defer(partial(self.operations.cancel, child))
