"""Applies an attempt's next actions and `Defer(after=…)`, which may be very many.

A worker sends them in batches, which are staged in the store. If the attempt then completes or
defers, its action stays Active while a sliced job takes these stages:

1. check that each action in `after` exists or is about to, so that a failure queues no children;
2. queue the next actions;
3. link the action to those in `after`.

Only then does the outcome take effect. If the attempt ends in any other way, they are discarded.
"""

from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec.structs import replace

from actiond.broker.actions.batch import Sender
from actiond.broker.actions.children import Children, as_recorded
from actiond.broker.actions.transitions import Transitions
from actiond.broker.rules.dependencies import Dependencies, unknown_action
from actiond.broker.state import BrokerState
from actiond.model.action.record import Finishing, Record, StagedBatch
from actiond.model.action.step import Queuing
from actiond.model.errors import FieldError, Invalid
from actiond.model.json.codec import Escaped, dumps, escaped, loads
from actiond.store.tables.staged import Kind
from actiond.wire.work import Ended

_CHEAP = 0.1  # This is the share of a unit that it costs to check or delete one staged row.


class Staging:
    def __init__(
        self,
        state: BrokerState,
        transitions: Transitions,
        dependencies: Dependencies,
        children: Children,
        conclude: Callable[[Record, Ended, bool], None],
    ) -> None:
        """`conclude` makes the outcome take effect, and is told whether `after` was linked."""
        self._state = state
        self._staged = state.store.staged
        self._slices = state.slices
        self._transitions = transitions
        self._dependencies = dependencies
        self._children = children
        self._conclude = conclude
        self._slices.register("finish", self._finish_some)
        self._slices.register("discard", self._discard_some)

    def stage(
        self,
        record: Record,
        batch: StagedBatch | None,
        next_actions: tuple[str, ...],
        after: tuple[Escaped, ...] = (),
    ) -> StagedBatch:
        """Add to the batch, or to a new one. Past the limit, only count."""
        batch = batch or StagedBatch(self._state.store.next_seq())
        next_start, after_start = batch.next_count, batch.after_count
        batch.next_count += len(next_actions)
        batch.after_count += len(after)
        if not self.excess(record, batch):
            named = [(escaped(str(loads(text).get("@id"))), text) for text in next_actions]
            self._staged.add(batch.id, "next", next_start, named)
            self._staged.add(batch.id, "after", after_start, [(iri, iri) for iri in after])
        return batch

    def excess(self, record: Record, batch: StagedBatch) -> str | None:
        limits = self._state.options.limits
        if record.next_count + batch.next_count > limits.max_children:
            return f"it has more next actions than {limits.describe('max_children')}"
        if batch.after_count > limits.max_children:
            return f"it waits for more actions than {limits.describe('max_children')}"
        return None

    def finish(self, record: Record, batch: StagedBatch | None, ended: Ended) -> None:
        """Apply the outcome of an attempt that completed or deferred."""
        if not (ended.next_actions or ended.after or batch):
            self._conclude(record, ended, False)
            return
        batch = self.stage(record, batch, ended.next_actions, ended.after)
        if reason := self.excess(record, batch):
            self.discard(batch)
            self._transitions.fail(record, "TooManyChildren", reason)
            return
        outcome = dumps(msgspec.to_builtins(replace(ended, next_actions=(), after=())))
        self._staged.add(batch.id, "outcome", 0, [("", outcome)])
        record.finishing = Finishing(batch, ended.outcome == "completed")
        self._state.start_job("finish", record.seq)

    def discard(self, batch: StagedBatch | None) -> None:
        if batch:
            self._state.start_job("discard", batch.id)

    def _finish_some(self, seq: int) -> bool:
        record = self._state.store.actions.by_seq(seq)
        assert record and record.finishing
        progress = record.finishing
        [outcome] = self._staged.read(progress.batch.id, "outcome", 0, 1)
        ended = msgspec.convert(loads(outcome), Ended)
        self._state.store.actions.save(record)
        try:
            if not self._take_stages(record, progress, ended):
                return False
        except Invalid as invalid:
            self._end(record, progress)
            if progress.stage == "link":
                record.deferred_at = None
                self._dependencies.link(record, [])
            reason = f"Defer(after=…): {invalid.faults[0].detail}"
            self._transitions.fail(record, "InvalidDefer", reason)
        else:
            self._end(record, progress)
            self._conclude(record, ended, progress.batch.after_count > 0)
        return True

    def _end(self, record: Record, progress: Finishing) -> None:
        record.finishing = None
        self.discard(progress.batch)

    def _take_stages(self, record: Record, progress: Finishing, ended: Ended) -> bool:
        """Return whether all are done. Raise Invalid if the action cannot wait for its `after`."""
        after = 0 if progress.completes else progress.batch.after_count
        while self._slices.budget > 0:
            if progress.stage == "check":
                if progress.position < after:
                    self._check_some(record, progress)
                else:
                    _begin(progress, "queue")
            elif progress.stage == "queue":
                if texts := self.take(progress, "next", progress.batch.next_count):
                    self._children.queue(record, texts, ended.trace, ended.secrets)
                else:
                    _begin(progress, "link")
            elif progress.position < after:
                self._link_some(record, progress)
            else:
                return True
        return False

    def _check_some(self, record: Record, progress: Finishing) -> None:
        start, count = progress.position, self._slices.room
        progress.position = min(start + count, progress.batch.after_count)
        others = self._staged.after_but_not_next(progress.batch.id, start, start + count)
        self._slices.spend(len(others) + _CHEAP * (progress.position - start))
        for iri in as_recorded(record, tuple(map(Escaped, others))):
            if not self._state.store.find(iri, record.owner, any_owner=False):
                raise Invalid(FieldError("", unknown_action(iri)))

    def _link_some(self, record: Record, progress: Finishing) -> None:
        start, count = progress.position, progress.batch.after_count
        if start == 0:
            record.deferred_at, record.checkpointed_since_defer = self._state.clock.now, False
            self._dependencies.expect(record, count)
        iris = as_recorded(record, tuple(map(Escaped, self.take(progress, "after", count))))
        needs = self._dependencies.resolve(record, iris, Sender(record.owner, False))
        self._dependencies.add_needs(record, start, needs)

    def take(self, progress: Finishing | Queuing, kind: Kind, count: int) -> list[str]:
        """Return as many of the batch's next items as this turn has room for."""
        taken = []
        for data in self._staged.read(progress.batch.id, kind, progress.position, count):
            taken.append(data)
            self._slices.spend(1, len(data))
            if self._slices.budget <= 0:
                break
        progress.position += len(taken)
        return taken

    def _discard_some(self, batch: int) -> bool:
        limit, removed = int(self._slices.room / _CHEAP), []
        rows = self._staged.sizes(batch, limit)
        for kind, position, size in rows:
            removed.append((kind, position))
            self._slices.spend(_CHEAP, int(size * _CHEAP))
            if self._slices.budget <= 0:
                break
        self._staged.remove(batch, removed)
        return len(removed) == len(rows) < limit


def _begin(progress: Finishing, stage: Literal["queue", "link"]) -> None:
    progress.stage, progress.position = stage, 0
