"""Holds a suspended workflow, and closes its open steps when it ends."""

from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record

_BATCH_SIZE = 500


class Workflows(Rule):
    record_fields = ("steps",)

    def holds(self, record: Record) -> Phase | None:
        return "blocked" if record.is_suspended or record.copied_through else None

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.steps and record.ended_at is not None:
            record.questions = None
            for step in self.store.steps.open_of(record.seq):
                step.status, step.ended_at = "canceled", record.ended_at
                self.store.steps.save(step)

    def clock_stepped(self, step: float) -> None:
        last_seq = 0
        while found := self.store.steps.all_open(last_seq, _BATCH_SIZE):
            for each in found:
                if each.until is not None:
                    each.until += step
                    self.store.steps.save(each)
            last_seq = found[-1].seq
