"""Looks over the held attempts for those whose time is up."""

from actiond.broker.fleet import Fleet
from actiond.broker.ledger import Ledger
from actiond.broker.reserve import RECALL_SECONDS
from actiond.broker.rules.timeouts import timeout_reason
from actiond.broker.stopping import Stopping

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
