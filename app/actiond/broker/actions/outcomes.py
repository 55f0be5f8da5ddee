"""Decides what becomes of an action when an attempt ends, however it ends."""

import json
import random

import structlog

from actiond.broker.actions.batch import Sender
from actiond.broker.actions.children import Children, as_recorded
from actiond.broker.actions.transitions import Transitions, count_attempt
from actiond.broker.peers.registry import LiveAttempt, WorkerRegistry
from actiond.broker.rule_set import RuleSet
from actiond.broker.rules.dependencies import Dependencies
from actiond.broker.rules.queue_backoff import QueueBackoff
from actiond.broker.state import BrokerState
from actiond.model.action.record import Record
from actiond.model.action.rendering import error_json
from actiond.model.errors import Invalid
from actiond.model.json.codec import escaped
from actiond.model.templates.built_in import BUILT_IN
from actiond.model.templates.policy import MAX_SECONDS, Policy
from actiond.wire.work import Ended

_JITTER = 0.25
_MAX_DOUBLINGS = 200  # This many pass any max_backoff, and are far from overflowing a float.

log = structlog.get_logger()


class OutcomeHandler:
    def __init__(
        self,
        state: BrokerState,
        registry: WorkerRegistry,
        rules: RuleSet,
        transitions: Transitions,
        children: Children,
    ) -> None:
        self._state = state
        self._registry = registry
        self._rules = rules
        self._transitions = transitions
        self._children = children

    def reported(self, attempt: LiveAttempt, ended: Ended) -> None:
        record, stop_reason = attempt.record, attempt.state.stop_reason
        if record.phase == "assigned":
            if ended.outcome == "stopped" and not stop_reason:
                self.requeue(attempt)
                return
            count_attempt(record, self._state.clock.now)
        self._registry.release(attempt)
        # A completion wins over a cancel, as it means that the handler never saw the request.
        if ended.outcome == "completed" and not stop_reason:
            self._children.queue(record, ended)
            record.progress = 100
            self._transitions.finish(record, "completed", None, ended.document)
        elif record.cancel_requested:
            self._transitions.finish(record, "canceled")
        elif stop_reason:
            self._fail_stopped(attempt)
        elif ended.outcome == "stopped":
            self._redeliver(record, "was stopped", crashed=False)
        elif ended.outcome == "deferred":
            if ended.holds_queue:
                self._hold_queue(record, ended.delay or 0.0)
            self._defer(record, ended)
        else:
            error = ended.error or error_json("Error", "the worker gave no reason")
            self._fail(record, error, ended.document, may_retry=ended.outcome == "failed")

    def requeue(self, attempt: LiveAttempt) -> None:
        """Take back an assignment that is known never to have begun. It counts as no attempt."""
        self._registry.release(attempt)
        if attempt.record.cancel_requested:
            self._transitions.finish(attempt.record, "canceled")
        else:
            self._transitions.enqueue(attempt.record)

    def interrupted(self, attempt: LiveAttempt, cause: str, *, crashed: bool) -> None:
        """End an attempt whose process is gone. Only a crash spends one of its redeliveries."""
        record = attempt.record
        if record.phase == "assigned":
            count_attempt(record, self._state.clock.now)
        self._registry.release(attempt)
        if record.cancel_requested:
            self._transitions.finish(record, "canceled")
        elif attempt.state.stop_reason:
            self._fail_stopped(attempt)
        else:
            self._redeliver(record, cause, crashed=crashed)

    def _redeliver(self, record: Record, cause: str, *, crashed: bool) -> None:
        redeliveries = self._state.policy(record).redeliveries
        error = error_json("WorkerLost", f"the worker of attempt {record.attempt} ended: {cause}")
        if crashed:
            log.warning("attempt lost its worker", action=record.id, cause=cause)
        # After a crash an action runs alone in its process. For a callback, that would let one slow
        # receiver hold up all the others.
        record.crashes += crashed and record.queue not in BUILT_IN
        if redeliveries == 0 or record.crashes > redeliveries:
            self._transitions.finish(record, "failed", error)
        else:
            self._wait_again(record, error if crashed else None)

    def _fail_stopped(self, attempt: LiveAttempt) -> None:
        state = attempt.state
        log.warning("attempt cut short", action=attempt.record.id, reason=state.stop_reason)
        error = error_json(state.stop_error or "Timeout", state.stop_reason or "")
        self._fail(attempt.record, error, None, may_retry=not state.stop_error)

    def _fail(self, record: Record, error: str, handled: str | None, *, may_retry: bool) -> None:
        record.failures += 1
        wait = retry_wait(record, self._state.policy(record)) if may_retry else None
        if wait is None:
            self._transitions.finish(record, "failed", error, handled)
        else:
            record.ready_at, record.delayed_for = self._state.clock.now + wait, "retry"
            self._wait_again(record, error)

    def _hold_queue(self, record: Record, seconds: float) -> None:
        queues, backoff = self._state.queues.by_name, self._rules.get(QueueBackoff)
        backoff.hold(queues[record.queue], self._state.clock.now + min(seconds, MAX_SECONDS))
        self._registry.revoke_unbegun({name for name in queues if backoff.concerns(queues[name])})

    def _defer(self, record: Record, ended: Ended) -> None:
        store, now = self._state.store, self._state.clock.now
        # Check `after` first, so that a parent that is about to fail queues no children.
        coming = {escaped(str(json.loads(text).get("@id"))) for text in ended.next_actions}
        for iri in set(as_recorded(record, ended.after)) - coming:
            if not store.find(iri, record.owner, any_owner=False):
                self._refuse_defer(record, f"no action has the @id {iri[:200]}")
                return
        self._children.queue(record, ended)
        if ended.state is not None:
            store.set_state(record, ended.state)
        if ended.after or ended.delay is None:
            dependencies, sender = self._rules.get(Dependencies), Sender(record.owner, False)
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
        record.crashes = 0
        self._wait_again(record, None)

    def _refuse_defer(self, record: Record, reason: str) -> None:
        self._transitions.fail(record, "InvalidDefer", f"Defer(after=…): {reason}")

    def _wait_again(self, record: Record, error: str | None) -> None:
        record.error = error
        record.progress = None
        self._transitions.enqueue_and_announce(record)


def retry_wait(record: Record, policy: Policy) -> float | None:
    """Return the backoff after the failure that was just counted, or None if no retry is left."""
    allowed = policy.retries
    if record.dispatch and record.dispatch.retries is not None:
        allowed = min(allowed, record.dispatch.retries)
    if record.failures > allowed:
        return None
    wait = policy.backoff * 2.0 ** min(record.failures - 1, _MAX_DOUBLINGS)
    return min(wait * random.uniform(1, 1 + _JITTER), policy.max_backoff)
