"""Blocks an action until the actions that it needs have ended.

With `dispatch.after`, the action fails if one of them does not complete. With `Defer(after=…)`, it
runs again however they end, and meanwhile shows the share that has ended as its progress.
"""

from functools import partial
from graphlib import CycleError, TopologicalSorter

from actiond.broker.actions.batch import Batch, Sender
from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import FINAL, WAITING, Phase
from actiond.model.action.record import Record
from actiond.model.errors import FieldError, Invalid
from actiond.model.json.codec import Document, Escaped, dumps, unescaped
from actiond.model.timestamps import timestamp


class Dependencies(Rule):
    record_fields = ("dependencies", "has_dependants")

    def check(self, batch: Batch) -> None:
        within: dict[Escaped, list[Escaped]] = {}
        for entry in batch.entries:
            dispatch = entry.submission.dispatch
            if not (dispatch and dispatch.after and entry.is_new):
                continue
            within[entry.submission.iri] = []
            for index, iri in enumerate(dispatch.after):
                if iri in batch.by_iri:
                    within[entry.submission.iri].append(batch.by_iri[iri].original.submission.iri)
                elif not self.store.find(iri, batch.sender.owner, batch.sender.operator):
                    batch.fault(entry, f"/dispatch/after/{index}", _unknown(iri))
        # A stored action cannot wait for a new one, so any cycle lies within the batch.
        if within:
            try:
                TopologicalSorter(within).prepare()
            except CycleError as error:
                cycle: list[Escaped] = error.args[1]
                entry = batch.by_iri[cycle[0]]
                batch.fault(entry, "/dispatch/after", f"is a cycle: {' → '.join(cycle[:10])}")

    def accepted(self, batch: Batch, added: list[Record]) -> None:
        for record in added:
            if record.dispatch and record.dispatch.after:
                self.link(record, self._found(record.dispatch.after, batch.sender))
                self.operations.enqueue(record)

    def _found(self, iris: tuple[str, ...], sender: Sender) -> list[Record]:
        found = [self.store.find(iri, sender.owner, sender.operator) for iri in iris]
        if faults := [
            FieldError(f"/dispatch/after/{index}", _unknown(iris[index]))
            for index, record in enumerate(found)
            if record is None
        ]:
            raise Invalid(*faults)
        return [record for record in found if record]

    def resolve(self, record: Record, iris: tuple[str, ...], sender: Sender) -> list[Record]:
        """Find the actions that a stored one is to wait for, or raise Invalid."""
        needs = self._found(iris, sender)
        seen, frontier = set[int](), [need.seq for need in needs]
        while frontier:
            if (seq := frontier.pop()) == record.seq:
                raise Invalid(FieldError("/dispatch/after", "is a cycle: it would wait for itself"))
            if seq not in seen:
                seen.add(seq)
                frontier += self.store.dependencies.needs_of(seq)
        return needs

    def link(self, record: Record, needs: list[Record]) -> None:
        """Replace what the action waits for. The caller must then enqueue it."""
        self.store.dependencies.replace(record.seq, [need.seq for need in needs])
        record.dependencies = len(needs)
        record.blockers = 0
        for need in needs:
            need.has_dependants = True
            self.store.actions.save(need)
            if need.phase == "completed" or (need.phase in FINAL and record.deferred):
                continue
            record.blockers += 1
            if need.phase in FINAL:
                self.state.defer(partial(self._need_ended, record, need))

    def holds(self, record: Record) -> Phase | None:
        return "blocked" if record.blockers else None

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.phase == "blocked" and previous == "active":
            self.state.defer(partial(self._show_progress, record))
        if record.ended_at is None:
            return
        # A deferred action that did not complete keeps its list, so that a retry can resume.
        if record.dependencies and not (record.deferred and record.phase != "completed"):
            self.store.dependencies.replace(record.seq, [])
        if record.has_dependants:
            for dependant in self.store.dependencies.dependants_of(record.seq):
                # This is deferred, since recursion down a long chain would overflow the stack.
                self.state.defer(partial(self._need_ended, dependant, record))

    def _need_ended(self, dependant: Record, need: Record) -> None:
        if dependant.phase not in WAITING:
            return
        if need.phase != "completed" and not dependant.deferred:
            how = "was canceled" if need.phase == "canceled" else "failed"
            reason = f"it was to run after {unescaped(need.iri)}, which {how}"
            self.operations.fail(dependant, "DependencyFailed", reason)
            return
        dependant.blockers -= 1
        self.store.actions.save(dependant)
        if not dependant.blockers:
            dependant.ready_at = max(dependant.ready_at, self.clock.now)
            self.operations.enqueue(dependant)
        self._show_progress(dependant)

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
        self.operations.emit_progress(parent, dumps(event))
        self.store.actions.save(parent)


def _unknown(iri: str) -> str:
    return f"no action has the @id {iri[:200]}"
