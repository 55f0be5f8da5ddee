"""At most `limit` of a queue run at once, over all pools."""

from actiond.broker.queues import Queue
from actiond.broker.rule import Rule


class Limit(Rule):
    def allowance(self, queue: Queue) -> int | None:
        limit = queue.policy.limit
        return None if limit is None else limit - queue.held
