"""How long a failed action waits before its next attempt, if it has one left."""

import random

from actiond.model.policy import Policy
from actiond.model.record import Record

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
