"""At most `limit` of a queue run at once, over all pools."""

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule


class Limit(Rule):
    policy_options = ("limit",)

    def available_slots(self, queue: Queue) -> int:
        assert queue.policy.limit
        return queue.policy.limit - queue.held
