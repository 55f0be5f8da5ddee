"""After `Defer(…, queue=True)`, nothing starts in the queue, or its group, for that long."""

import json
import math

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule

_SETTING = "queue_backoff"


class QueueBackoff(Rule):
    def start(self) -> None:
        self._until: dict[str, float] = json.loads(self.store.settings.get(_SETTING) or "{}")
        self.due = min(self._until.values(), default=math.inf)

    def hold(self, queue: Queue, until: float) -> None:
        scope = _scope(queue)
        self._set(self._until | {scope: max(until, self._until.get(scope, 0))})

    def concerns(self, queue: Queue) -> bool:
        return _scope(queue) in self._until

    def available_slots(self, queue: Queue) -> int:
        return 0

    def tick(self) -> None:
        self._set({scope: time for scope, time in self._until.items() if time > self.clock.now})

    def clock_stepped(self, step: float) -> None:
        self._set({scope: time + step for scope, time in self._until.items()})

    def _set(self, until: dict[str, float]) -> None:
        self._until = until
        self.due = min(until.values(), default=math.inf)
        self.store.settings.put(_SETTING, json.dumps(until))
        self.operations.concerns_changed()


def _scope(queue: Queue) -> str:
    return f"group {queue.policy.group}" if queue.policy.group else f"queue {queue.name}"
