"""At most `limit` of a queue run at once, over all pools."""

from actiond.broker.rules.base import Rule
from actiond.broker.scheduling.queues import Queue


class Limit(Rule):
    policy_options = ("limit",)

    def allowance(self, queue: Queue) -> int:
        assert queue.policy.limit
        return queue.policy.limit - queue.held
