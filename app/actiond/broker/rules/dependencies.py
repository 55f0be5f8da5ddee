"""An action with `dispatch.after` waits for those to complete, and fails if one does not."""

from functools import partial
from graphlib import CycleError, TopologicalSorter

from actiond.broker.actions.batch import Batch, Sender
from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import FINAL, WAITING, Phase
from actiond.model.action.record import Record
from actiond.model.action.rendering import error_json
from actiond.model.errors import FieldError, Invalid
from actiond.model.jsontext import unescaped


class Dependencies(Rule):
    record_fields = ("dependencies", "awaited")

    def check(self, batch: Batch) -> None:
        within: dict[str, list[str]] = {}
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
        # What is already stored cannot wait for what is not, so a cycle lies within the batch.
        if within:
            try:
                TopologicalSorter(within).prepare()
            except CycleError as error:
                cycle: list[str] = error.args[1]
                entry = batch.by_iri[cycle[0]]
                batch.fault(entry, "/dispatch/after", f"is a cycle: {' → '.join(cycle[:10])}")

    def accepted(self, batch: Batch, added: list[Record]) -> None:
        for record in added:
            if record.dispatch and record.dispatch.after:
                self.link(record, self._found(record.dispatch.after, batch.sender))
                self.ledger.wait(record)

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
        """What a stored action may be made to wait for. Raises Invalid, and changes nothing."""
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
        """Replace what it waits for. Its caller then puts it in line."""
        self.store.dependencies.replace(record.seq, [need.seq for need in needs])
        record.dependencies = len(needs)
        record.blockers = 0
        for need in needs:
            need.awaited = True
            self.store.actions.save(need)
            if need.phase == "completed" or (need.phase in FINAL and record.deferred):
                continue
            record.blockers += 1
            if need.phase in FINAL:
                self.ledger.later(partial(self._tell, record, need))

    def holds(self, record: Record) -> Phase | None:
        return "blocked" if record.blockers else None

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.ended_at is None:
            return
        # A deferred action that did not complete keeps them, so that a retry can resume.
        if record.dependencies and not (record.deferred and record.phase != "completed"):
            self.store.dependencies.replace(record.seq, [])
        if record.awaited:
            for dependant in self.store.dependencies.dependants_of(record.seq):
                # Later and not now, or a long chain would overflow the stack.
                self.ledger.later(partial(self._tell, dependant, record))

    def _tell(self, dependant: Record, need: Record) -> None:
        if dependant.phase not in WAITING:
            return
        if need.phase != "completed" and not dependant.deferred:
            how = "was canceled" if need.phase == "canceled" else "failed"
            reason = f"it was to run after {unescaped(need.iri)}, which {how}"
            self.ledger.finish(dependant, "failed", error_json("DependencyFailed", reason))
            return
        dependant.blockers -= 1
        self.store.actions.save(dependant)
        if not dependant.blockers:
            dependant.ready_at = max(dependant.ready_at, self.clock.now)
            self.ledger.wait(dependant)


def _unknown(iri: str) -> str:
    return f"no action has the @id {iri[:200]}"
