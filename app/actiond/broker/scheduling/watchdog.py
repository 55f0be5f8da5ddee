"""Looks over the held attempts for those whose time is up."""

from actiond.broker.actions.cancellation import Stopping
from actiond.broker.clock import Clock
from actiond.broker.ledger import Ledger
from actiond.broker.peers.registry import Attempt, Fleet
from actiond.broker.scheduling.prefetch import RECALL_SECONDS
from actiond.model.templates.policy import Policy

# An assignment that has not begun by then is lost, or its worker is stuck.
BEGIN_SECONDS = 1.0
REPEAT_STATUS_SECONDS = 5.0


def look_over_attempts(ledger: Ledger, fleet: Fleet, stopping: Stopping) -> None:
    now = ledger.clock.serving
    for attempt in fleet.attempts.values():
        if reason := timeout_reason(attempt, ledger.policy(attempt.record), ledger.clock):
            attempt.holder.timeout = reason
            stopping.ask(attempt)
        stopping.kill_if_due(attempt)
        if attempt.record.phase == "assigned":
            patience = RECALL_SECONDS if attempt.holder.reserved else BEGIN_SECONDS
            if now - attempt.heard_at >= patience:
                stopping.recall(attempt)
        elif now - attempt.repeated_at >= REPEAT_STATUS_SECONDS:
            attempt.repeated_at = now
            if fleet.is_present(attempt.worker.pool):
                ledger.repeat_status(attempt.record)


# After a restart, an attempt that ended in time gets this long to say so.
_RECONNECT_SECONDS = 2.0


def timeout_reason(attempt: Attempt, policy: Policy, clock: Clock) -> str | None:
    record, holder = attempt.record, attempt.holder
    if holder.kill_at is not None or (holder.reserved and record.phase == "assigned"):
        return None
    if attempt.worker.peer is None and clock.serving < _RECONNECT_SECONDS:
        return None
    limits = (policy.timeout, record.dispatch.timeout if record.dispatch else None)
    timeout = min(filter(None, limits), default=None)
    if timeout and clock.now - holder.since >= timeout:
        return f"it ran for longer than its timeout of {timeout:g} s"
    if policy.idle_timeout and clock.serving - attempt.heard_at >= policy.idle_timeout:
        return f"it showed no progress for its idle_timeout of {policy.idle_timeout:g} s"
    return None
