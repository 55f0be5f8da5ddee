"""A parent that defers until its children end shows their progress, and takes them with it."""

from functools import partial

from actiond.broker.actions.cancellation import Stopping
from actiond.broker.ledger import Ledger
from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.jsontext import Document, dumps, unescaped
from actiond.model.timestamps import timestamp


class FanIn(Rule):
    """Follows `Dependencies`, so each of its steps sees the count that that rule has just made."""

    record_fields = ("dependencies", "awaited", "has_next")

    def __init__(self, ledger: Ledger, stopping: Stopping) -> None:
        super().__init__(ledger)
        self._stopping = stopping

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.deferred and record.phase == "blocked" and previous == "active":
            self.ledger.later(partial(self._show_progress, record))
        if record.ended_at is None:
            return
        if record.awaited:
            for parent in self.store.dependencies.dependants_of(record.seq):
                self.ledger.later(partial(self._show_progress, parent))
        if record.phase == "canceled" and record.has_next:
            for child in self.store.actions.select(
                "parent = ? AND owner || '' = ? AND ended_at IS NULL", (record.iri, record.owner)
            ):
                self.ledger.later(partial(self._stopping.cancel, child))

    def _show_progress(self, parent: Record) -> None:
        if not parent.deferred or parent.ended_at is not None:
            return
        count = parent.dependencies
        percent = 100 * (count - parent.blockers) // count
        if percent == parent.progress:
            return
        parent.progress = percent
        event: Document = {
            "@context": "https://schema.org",
            "@type": "ProgressEvent",
            "@id": f"urn:uuid:{parent.id}#after-attempt-{parent.attempt}",
            "about": unescaped(parent.iri),
            "description": f"waiting for {count} action{'s' if count > 1 else ''}",
            "startDate": timestamp(parent.deferred_at or 0),
            "progress": {"@type": "QuantitativeValue", "value": percent, "unitText": "%"},
        }
        if percent == 100:
            event["endDate"] = timestamp(self.clock.now)
        self.ledger.report(parent, "progress", dumps(event))
        self.store.actions.save(parent)
