"""Removes finished actions and unused files once they have been kept long enough."""

import json

from actiond.broker.ledger import Ledger
from actiond.broker.rules.base import Rule
from actiond.model.action.record import Record
from actiond.model.errors import RequestError

_STEP = 200  # actions
_STEP_EVENTS = 20_000
_REST_SECONDS = 0.25
_RETURN_SECONDS = 2.0  # how often to go back for those that were still needed
_SKIPPED = "clock_skipped"


class Retention(Rule):
    due = 0.0
    _cursor = (0.0, 0)
    _return_at = 0.0

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        # The seconds that the clock has skipped forward, and when it last did.
        self._skipped, self._skipped_at = json.loads(self.store.settings.get(_SKIPPED) or "[0, 0]")

    def clock_stepped(self, step: float) -> None:
        self._skipped_at += step
        if step > 0:
            self._skipped, self._skipped_at = self._false_age() + step, self.clock.now
        self.store.settings.put(_SKIPPED, json.dumps([self._skipped, self._skipped_at]))
        self.due = self._return_at = 0.0

    def _false_age(self) -> float:
        """How much older than they are the actions look that ended before the clock skipped."""
        some_are_kept = self.clock.now < self._skipped_at + (self.ledger.options.keep or 0.0)
        return float(self._skipped) if some_are_kept else 0.0

    def tick(self) -> None:
        keep, now = self.ledger.options.keep, self.clock.now
        if keep is None:
            self.due = Rule.due
            return
        cutoff = now - keep - self._false_age()
        old = self.store.actions.select(
            "ended_at <= ? AND (ended_at, seq) > (?, ?) ORDER BY ended_at, seq LIMIT ?",
            (cutoff, *self._cursor, _STEP),
        )
        step, events = [], 0
        for record in old:
            step.append(record)
            self._cursor = (record.ended_at or 0.0, record.seq)
            # An output event holds at least one byte.
            events += record.progress_events + min(record.output_size, _STEP_EVENTS // 10)
            if events >= _STEP_EVENTS:
                break
        if unneeded := [record for record in step if not self._is_needed(record)]:
            last_event = max(record.last_event for record in unneeded)
            self.store.forgotten_event = max(self.store.forgotten_event, last_event)
            self._remove(unneeded)
        unused = self.store.files.remove_unused(cutoff, _STEP)
        self.ledger.removed_blobs += unused
        if _STEP in (len(old), len(unused)) or len(step) < len(old):
            self.due = now
            return
        self.due = now + _REST_SECONDS
        if now >= self._return_at:
            self._cursor, self._return_at = Retention._cursor, now + _RETURN_SECONDS

    def delete(self, record: Record) -> None:
        if record.ended_at is None:
            raise RequestError(409, "the action has not finished: cancel it first")
        if record.callback_pending:
            raise RequestError(409, "its callback is still being delivered: see execution.callback")
        if any(each.ended_at is None for each in self.store.dependencies.dependants_of(record.seq)):
            raise RequestError(409, "an unfinished action needs this one")
        self._remove([record])

    def _is_needed(self, record: Record) -> bool:
        return record.callback_pending or (
            record.awaited and self.store.dependencies.is_needed(record.seq)
        )

    def _remove(self, records: list[Record]) -> None:
        seqs = [record.seq for record in records]
        self.store.events.remove_of(seqs)
        self.store.actions.remove(seqs)
        self.ledger.removed_blobs += self.store.files.release(seqs)
