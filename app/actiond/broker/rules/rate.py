"""No span of a rate's period holds more starts than the rate allows."""

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule
from actiond.broker.rules.window import Window
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record


class Rate(Rule):
    """An assignment counts against the rate until one period after the worker reports its start."""

    policy_options = ("rate",)

    def start(self) -> None:
        self._starts = self.store.queues.recent_starts()

    def available_slots(self, queue: Queue) -> int:
        assert queue.policy.rate
        window = self._window(queue.name, queue.policy.rate)
        if (left := window.left - queue.counts["assigned"]) <= 0:
            self.due = min(self.due, window.frees_at)
        return left

    def moved(self, record: Record, previous: Phase | None) -> None:
        if previous == "assigned" and (rate := self.state.policy(record).rate):
            window = self._window(record.queue, rate)
            window.add_start()
            self.store.queues.set_recent_starts(record.queue, window.starts)

    def _window(self, queue: str, rate: str) -> Window:
        return Window(rate, self._starts.setdefault(queue, []), self.clock.now)

    def tick(self) -> None:
        self.due = Rule.due  # `due` only had to cause a turn, in which the scheduler runs.

    def clock_stepped(self, step: float) -> None:
        for queue, starts in self._starts.items():
            starts[:] = [each.shifted(step) for each in starts]
            self.store.queues.set_recent_starts(queue, starts)
        self.due += step
