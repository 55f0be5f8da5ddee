"""At most `limit_per_key` run for each key."""

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule
from actiond.store.tables.actions import LimitKey


class KeyLimit(Rule):
    policy_options = ("limit_per_key",)

    def key_slots(self, queue: Queue, key: LimitKey) -> int:
        assert queue.policy.limit_per_key
        taken = self.store.actions.count_of_key(key, "ready", "assigned", "active")
        return queue.policy.limit_per_key - taken
