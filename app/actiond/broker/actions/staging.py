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
from actiond.model.action.record import AttemptState, Finishing, Record
from actiond.model.errors import FieldError, Invalid
from actiond.model.json.codec import Escaped, dumps, escaped, loads
from actiond.store.tables.staged import Kind
from actiond.wire.work import Ended, Staged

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

    def stage(self, record: Record, attempt: AttemptState, batch: Staged | Ended) -> None:
        next_start, after_start = attempt.staged_next, attempt.staged_after
        attempt.staged_next += len(batch.next_actions)
        attempt.staged_after += len(batch.after)
        if not self._excess(record, attempt):
            named = [(escaped(str(loads(text).get("@id"))), text) for text in batch.next_actions]
            self._staged.add(attempt.token, "next", next_start, named)
            self._staged.add(attempt.token, "after", after_start, [(i, i) for i in batch.after])

    def _excess(self, record: Record, attempt: AttemptState) -> str | None:
        limits = self._state.options.limits
        if record.next_count + attempt.staged_next > limits.max_children:
            return f"it has more next actions than {limits.describe('max_children')}"
        if attempt.staged_after > limits.max_children:
            return f"it waits for more actions than {limits.describe('max_children')}"
        return None

    def finish(self, record: Record, attempt: AttemptState, ended: Ended) -> None:
        """Apply the outcome of an attempt that completed or deferred."""
        if not (ended.next_actions or ended.after or attempt.staged_next or attempt.staged_after):
            self._conclude(record, ended, False)
            return
        self.stage(record, attempt, ended)
        if reason := self._excess(record, attempt):
            self.discard(attempt)
            self._transitions.fail(record, "TooManyChildren", reason)
            return
        outcome = dumps(msgspec.to_builtins(replace(ended, next_actions=(), after=())))
        self._staged.add(attempt.token, "outcome", 0, [("", outcome)])
        record.finishing = Finishing(attempt, ended.outcome == "completed")
        self._state.start_job("finish", record.seq)

    def discard(self, attempt: AttemptState) -> None:
        if attempt.staged_next or attempt.staged_after:
            self._state.start_job("discard", attempt.token)

    def _finish_some(self, seq: int) -> bool:
        record = self._state.store.actions.by_seq(seq)
        assert record and record.finishing
        progress = record.finishing
        [outcome] = self._staged.read(progress.attempt.token, "outcome", 0, 1)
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
            self._conclude(record, ended, progress.attempt.staged_after > 0)
        return True

    def _end(self, record: Record, progress: Finishing) -> None:
        record.finishing = None
        self.discard(progress.attempt)

    def _take_stages(self, record: Record, progress: Finishing, ended: Ended) -> bool:
        """Return whether all are done. Raise Invalid if the action cannot wait for its `after`."""
        after = 0 if progress.completes else progress.attempt.staged_after
        while self._slices.budget > 0:
            if progress.stage == "check":
                if progress.position < after:
                    self._check_some(record, progress)
                else:
                    _begin(progress, "queue")
            elif progress.stage == "queue":
                if texts := self._take(progress, "next", progress.attempt.staged_next):
                    self._children.queue(record, texts, ended)
                else:
                    _begin(progress, "link")
            elif progress.position < after:
                self._link_some(record, progress)
            else:
                return True
        return False

    def _check_some(self, record: Record, progress: Finishing) -> None:
        start, count = progress.position, self._slices.room
        progress.position = min(start + count, progress.attempt.staged_after)
        others = self._staged.after_but_not_next(progress.attempt.token, start, start + count)
        self._slices.spend(len(others) + _CHEAP * (progress.position - start))
        for iri in as_recorded(record, tuple(map(Escaped, others))):
            if not self._state.store.find(iri, record.owner, any_owner=False):
                raise Invalid(FieldError("", unknown_action(iri)))

    def _link_some(self, record: Record, progress: Finishing) -> None:
        start, count = progress.position, progress.attempt.staged_after
        if start == 0:
            record.deferred_at, record.checkpointed_since_defer = self._state.clock.now, False
            self._dependencies.expect(record, count)
        iris = as_recorded(record, tuple(map(Escaped, self._take(progress, "after", count))))
        needs = self._dependencies.resolve(record, iris, Sender(record.owner, False))
        self._dependencies.add_needs(record, start, needs)

    def _take(self, progress: Finishing, kind: Kind, count: int) -> list[str]:
        taken = []
        for data in self._staged.read(progress.attempt.token, kind, progress.position, count):
            taken.append(data)
            self._slices.spend(1, len(data))
            if self._slices.budget <= 0:
                break
        progress.position += len(taken)
        return taken

    def _discard_some(self, token: int) -> bool:
        limit, removed = int(self._slices.room / _CHEAP), []
        rows = self._staged.sizes(token, limit)
        for kind, position, size in rows:
            removed.append((kind, position))
            self._slices.spend(_CHEAP, int(size * _CHEAP))
            if self._slices.budget <= 0:
                break
        self._staged.remove(token, removed)
        return len(removed) == len(rows) < limit


def _begin(progress: Finishing, stage: Literal["queue", "link"]) -> None:
    progress.stage, progress.position = stage, 0
