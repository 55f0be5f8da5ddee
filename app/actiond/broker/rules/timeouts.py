"""When an attempt has run, or been quiet, for too long."""

from actiond.broker.clock import Clock
from actiond.broker.fleet import Attempt
from actiond.model.policy import Policy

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
