"""Decides what becomes of an action when an attempt ends, however it ends."""

import json
import random

import structlog

from actiond.broker.actions.batch import Sender
from actiond.broker.actions.children import as_recorded, queue_next_actions
from actiond.broker.actions.intake import Intake
from actiond.broker.ledger import Ledger
from actiond.broker.peers.registry import Attempt, Fleet
from actiond.broker.rules.dependencies import Dependencies
from actiond.broker.scheduling.scheduler import begin
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.action.rendering import error_json
from actiond.model.errors import Invalid
from actiond.model.jsontext import escaped
from actiond.model.templates.built_in import BUILT_IN
from actiond.model.templates.policy import MAX_SECONDS, Policy
from actiond.wire.work import Ended

log = structlog.get_logger()


class Endings:
    def __init__(self, ledger: Ledger, fleet: Fleet, intake: Intake) -> None:
        self._ledger = ledger
        self._fleet = fleet
        self._intake = intake

    def reported(self, attempt: Attempt, ended: Ended) -> None:
        record, timeout = attempt.record, attempt.holder.timeout
        if record.phase == "assigned":
            if ended.outcome == "stopped" and not timeout:
                self.never_began(attempt)
                return
            begin(record, self._ledger.clock.now)
        self._fleet.release(attempt)
        # A worker says "completed" only if its handler never saw a request: the work was done.
        if ended.outcome == "completed" and not timeout:
            queue_next_actions(self._intake, record, ended)
            record.progress = 100
            self._finish(record, "completed", None, ended.document)
        elif record.cancel_requested:
            self._ledger.finish(record, "canceled")
        elif timeout:
            self._cut_short(attempt)
        elif ended.outcome == "stopped":
            self._redeliver(record, "was stopped", blame=False)
        elif ended.outcome == "deferred":
            self._defer(record, ended)
        else:
            error = ended.error or error_json("Error", "the worker gave no reason")
            self._fail(record, error, ended.document, may_retry=ended.outcome == "failed")

    def never_began(self, attempt: Attempt) -> None:
        self._fleet.release(attempt)
        if attempt.record.cancel_requested:
            self._ledger.finish(attempt.record, "canceled")
        else:
            self._ledger.wait(attempt.record)

    def interrupted(self, attempt: Attempt, cause: str, *, blame: bool) -> None:
        """Its process is gone. `blame` is false where the service itself ended that process."""
        record = attempt.record
        if record.phase == "assigned":
            begin(record, self._ledger.clock.now)
        self._fleet.release(attempt)
        if record.cancel_requested:
            self._ledger.finish(record, "canceled")
        elif attempt.holder.timeout:
            self._cut_short(attempt)
        else:
            self._redeliver(record, cause, blame=blame)

    def _redeliver(self, record: Record, cause: str, *, blame: bool) -> None:
        redeliveries = self._ledger.policy(record).redeliveries
        error = error_json("WorkerLost", f"the worker of attempt {record.attempt} ended: {cause}")
        if blame:
            log.warning("attempt lost its worker", action=record.id, cause=cause)
        # After a loss it would run alone, and one slow receiver would hold up all the others.
        record.losses += blame and record.queue not in BUILT_IN
        if redeliveries == 0 or record.losses > redeliveries:
            self._ledger.finish(record, "failed", error)
        else:
            self._wait_again(record, error if blame else None)

    def _cut_short(self, attempt: Attempt) -> None:
        holder = attempt.holder
        log.warning("attempt cut short", action=attempt.record.id, reason=holder.timeout)
        error = error_json(holder.fault or "Timeout", holder.timeout or "")
        self._fail(attempt.record, error, None, may_retry=not holder.fault)

    def _fail(self, record: Record, error: str, handled: str | None, *, may_retry: bool) -> None:
        record.failures += 1
        wait = retry_wait(record, self._ledger.policy(record)) if may_retry else None
        if wait is None:
            self._finish(record, "failed", error, handled)
        else:
            record.ready_at, record.delayed_for = self._ledger.clock.now + wait, "retry"
            self._wait_again(record, error)

    def _defer(self, record: Record, ended: Ended) -> None:
        ledger, now = self._ledger, self._ledger.clock.now
        # An unknown id is looked for first, so that the children of a doomed parent never exist.
        coming = {escaped(str(json.loads(text).get("@id"))) for text in ended.next_actions}
        for iri in set(as_recorded(record, ended.after)) - coming:
            if not ledger.store.find(iri, record.owner, any_owner=False):
                self._refuse_defer(record, f"no action has the @id {iri[:200]}")
                return
        queue_next_actions(self._intake, record, ended)
        if ended.state is not None:
            ledger.store.set_state(record, ended.state)
        if ended.after or ended.delay is None:
            dependencies, sender = ledger.rule(Dependencies), Sender(record.owner, operator=False)
            try:
                needs = dependencies.resolve(record, as_recorded(record, ended.after), sender)
            except Invalid as invalid:
                self._refuse_defer(record, invalid.faults[0].detail)
                return
            record.deferred_at = now if needs else None
            record.checkpointed_since_defer = False
            dependencies.link(record, needs)
        elif ended.state is not None:
            record.checkpointed_since_defer = record.deferred
        record.ready_at = now + min(max(0.0, ended.delay or 0.0), MAX_SECONDS)
        record.delayed_for = "time"
        record.losses = 0
        self._wait_again(record, None)

    def _refuse_defer(self, record: Record, reason: str) -> None:
        error = error_json("InvalidDefer", f"Defer(after=…): {reason}")
        self._ledger.finish(record, "failed", error)

    def _wait_again(self, record: Record, error: str | None) -> None:
        record.error = error
        record.progress = None
        self._ledger.wait(record)
        self._ledger.announce(record)

    def _finish(self, record: Record, phase: Phase, error: str | None, handled: str | None) -> None:
        if handled:
            self._ledger.store.keep_files_named_in(handled, record)
        self._ledger.finish(record, phase, error, handled)


_JITTER = 0.25
_MOST_DOUBLINGS = 200  # far past any max_backoff, and far short of overflow


def retry_wait(record: Record, policy: Policy) -> float | None:
    """`record.failures` includes the failure that has just happened."""
    allowed = policy.retries
    if record.dispatch and record.dispatch.retries is not None:
        allowed = min(allowed, record.dispatch.retries)
    if record.failures > allowed:
        return None
    wait = policy.backoff * 2.0 ** min(record.failures - 1, _MOST_DOUBLINGS)
    return min(wait * random.uniform(1, 1 + _JITTER), policy.max_backoff)
