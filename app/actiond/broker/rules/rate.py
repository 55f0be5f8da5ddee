"""No span of a rate's period holds more starts than the rate allows."""

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.templates.policy import parse_rate
from actiond.store.tables.queues import Starts

# Starts close together are stored as one group, so a high rate costs no more than a low one.
_GROUPS_IN_A_PERIOD = 100
# A worker reports a start just before the handler runs, so each start counts slightly longer.
_MARGIN_SECONDS = 0.01


class Rate(Rule):
    """An assignment counts against the rate until one period after the worker reports its start."""

    policy_options = ("rate",)

    def start(self) -> None:
        self._recent = self.store.queues.recent_starts()
        # A start lies in the future if the clock was set back while no broker ran.
        for groups in self._recent.values():
            for group in groups:
                group.first = min(group.first, self.clock.now)
                group.last = min(group.last, self.clock.now)

    def available_slots(self, queue: Queue) -> int:
        assert queue.policy.rate
        most, period = parse_rate(queue.policy.rate)
        groups = self._recent.setdefault(queue.name, [])
        while groups and groups[0].last + period + _MARGIN_SECONDS <= self.clock.now:
            del groups[0]
        left = most - queue.counts["assigned"] - sum(group.count for group in groups)
        if left <= 0 and groups:
            self.due = min(self.due, groups[0].last + period + _MARGIN_SECONDS)
        return left

    def tick(self) -> None:
        self.due = Rule.due  # `due` only had to cause a turn, in which the scheduler runs.

    def clock_stepped(self, step: float) -> None:
        for name, groups in self._recent.items():
            for group in groups:
                group.first += step
                group.last += step
            self.store.queues.set_recent_starts(name, groups)
        self.due += step

    def moved(self, record: Record, previous: Phase | None) -> None:
        if previous != "assigned" or (rate := self.state.policy(record).rate) is None:
            return
        now, groups = self.clock.now, self._recent.setdefault(record.queue, [])
        if not groups or now - groups[-1].first >= parse_rate(rate)[1] / _GROUPS_IN_A_PERIOD:
            groups.append(Starts(now, now, 0))
        groups[-1].last = max(now, groups[-1].last)
        groups[-1].count += 1
        self.store.queues.set_recent_starts(record.queue, groups)
