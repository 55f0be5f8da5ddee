"""`rate_per_key` is a rate for each key."""

import math

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule
from actiond.broker.rules.window import Window
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.templates.policy import parse_rate
from actiond.store.tables.actions import LimitKey

_BATCH_SIZE = 200


class KeyRate(Rule):
    """The starts are kept only in the store, since there may be very many keys."""

    due = 0.0
    policy_options = ("rate_per_key",)

    def start(self) -> None:
        self._shorten_waits()
        self.state.queues.on_change.append(self._shorten_waits)

    def _shorten_waits(self) -> None:
        """No key waits more than a period, even if that was longer or the clock was set back."""
        for queue in filter(self.concerns, self.state.queues.by_name.values()):
            _, period = parse_rate(queue.policy.rate_per_key)
            self.store.key_starts.bring_forward(queue.name, self.clock.now + period + 1)
        self.due = 0.0

    def key_slots(self, queue: Queue, key: LimitKey) -> int:
        assert queue.policy.rate_per_key
        coming = self.store.actions.count_of_key(key, "ready", "assigned")
        return self._window(key, queue.policy.rate_per_key).left - coming

    def moved(self, record: Record, previous: Phase | None) -> None:
        if previous != "assigned" or record.key is None:
            return
        if rate := self.state.policy(record).rate_per_key:
            key = (record.queue, record.owner, record.key)
            window = self._window(key, rate)
            window.add_start()
            self._save(key, window)

    def _window(self, key: LimitKey, rate: str) -> Window:
        return Window(rate, self.store.key_starts.get(key), self.clock.now)

    def _save(self, key: LimitKey, window: Window | None) -> None:
        if window and window.starts:
            self.store.key_starts.put(key, window.starts, window.frees_at)
            self.due = min(self.due, window.frees_at)
        else:
            self.store.key_starts.remove(key)
        # Old starts may have stopped counting. Any move has `Parking` count the key's slots again.
        for record in self.store.actions.first_of_key(key, "parked", 1):
            self.operations.enqueue(record)

    def tick(self) -> None:
        for key, due in self.store.key_starts.earliest(_BATCH_SIZE):
            if due <= self.clock.now:
                queue = self.state.queues.by_name.get(key[0])
                rate = queue.policy.rate_per_key if queue else None
                self._save(key, self._window(key, rate) if rate else None)
        self.due = min((due for _, due in self.store.key_starts.earliest(1)), default=math.inf)

    def clock_stepped(self, step: float) -> None:
        self.store.key_starts.shift(step)
        self.due += step
