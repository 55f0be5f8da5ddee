"""Decides when a busy worker is sent quick actions ahead of time, so that it never waits a commit.

A reserved action is assigned but not Active. If it has not begun within RECALL_SECONDS, the
worker's supervisor takes it back, and only then may it go elsewhere.
"""

from actiond.broker.peers.registry import Worker
from actiond.broker.scheduling.queues import Queue

MOST_ACTIONS = 16
WORK_SECONDS = 0.005
RECALL_SECONDS = 0.05


def note_duration(queue: Queue, seconds: float) -> None:
    queue.typical_seconds += (min(seconds, 1.0) - queue.typical_seconds) / 5


def is_reservable(queue: Queue) -> bool:
    policy = queue.policy
    return (
        queue.typical_seconds < WORK_SECONDS / 2
        and policy.redeliveries > 0
        and (policy.limit, policy.limit_per_key, policy.rate) == (None, None, None)
    )


def room_for_reserve(worker: Worker, queues: dict[str, Queue], waiting: list[Queue]) -> int:
    """How many actions it may be sent, of the `waiting` queues that it serves."""
    served = [queue for queue in waiting if queue.name in worker.concurrency]
    held = [queues[name] for name in {each.record.queue for each in worker.attempts.values()}]
    # A worker that is always topped up would never be free for a queue that gets no reserve.
    if not (served and held and all(map(is_reservable, served + held))):
        return 0
    oldest = next(iter(worker.attempts.values()))
    if oldest.holder.token <= worker.recalled_through or oldest.record.losses:
        return 0
    seconds = max(1e-6, *(queue.typical_seconds for queue in served + held))
    at_once = oldest.holder.concurrency
    wanted = min(MOST_ACTIONS, int(WORK_SECONDS * at_once / seconds))
    return at_once + wanted - len(worker.attempts)
