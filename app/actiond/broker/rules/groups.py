"""The types that name a `group` share one `limit` and one `rate`."""

from collections import defaultdict
from dataclasses import dataclass

import msgspec
import structlog

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule
from actiond.broker.rules.window import Window
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.json.codec import dumps
from actiond.model.templates.policy import MAX_COUNT, parse_rate
from actiond.store.tables.queues import Starts

_SETTING = "group_starts"

log = structlog.get_logger()


@dataclass
class _Group:
    queues: list[Queue]
    limits: list[int]  # These two hold what its types state, lowest first.
    rates: list[str]


class Groups(Rule):
    policy_options = ("group",)

    def start(self) -> None:
        stored = self.store.settings.get(_SETTING) or "{}"
        self._starts = msgspec.json.decode(stored, type=dict[str, list[Starts]])
        self._is_saved = True
        self._groups: dict[str, _Group] = {}
        self._find_groups()
        self.state.queues.on_change.append(self._find_groups)

    def _find_groups(self) -> None:
        members = defaultdict(list)
        for queue in self.state.queues.by_name.values():
            if queue.policy.group:
                members[queue.policy.group].append(queue)
        old, self._groups = self._groups, {name: _group_of(each) for name, each in members.items()}
        for name, group in self._groups.items():
            for option, stated in (("limit", group.limits), ("rate", group.rates)):
                if len(stated) > 1 and group != old.get(name):
                    reason = f"the types of a group differ in {option}, so the lowest holds"
                    log.warning(reason, group=name, stated=stated, holds=stated[0])

    def available_slots(self, queue: Queue) -> int:
        assert queue.policy.group
        group, left = self._groups[queue.policy.group], MAX_COUNT
        if window := self._window(queue.policy.group):
            left = window.left - sum(each.counts["assigned"] for each in group.queues)
            if left <= 0:
                self.due = min(self.due, window.frees_at)
        if group.limits:
            left = min(left, group.limits[0] - sum(each.held for each in group.queues))
        return left

    def moved(self, record: Record, previous: Phase | None) -> None:
        name = self.state.policy(record).group if previous == "assigned" else None
        if name and (window := self._window(name)):
            window.add_start()
            self._is_saved = False

    def _window(self, name: str) -> Window | None:
        if rates := self._groups[name].rates:
            return Window(rates[0], self._starts.setdefault(name, []), self.clock.now)
        return None

    def flush(self) -> None:
        if not self._is_saved:
            self.store.settings.put(_SETTING, dumps(msgspec.to_builtins(self._starts)))
            self._is_saved = True

    def tick(self) -> None:
        self.due = Rule.due  # `due` only had to cause a turn, in which the scheduler runs.

    def clock_stepped(self, step: float) -> None:
        for starts in self._starts.values():
            starts[:] = [each.shifted(step) for each in starts]
        self._is_saved = not self._starts
        self.due += step


def _group_of(queues: list[Queue]) -> _Group:
    limits = {queue.policy.limit for queue in queues if queue.policy.limit}
    rates = {parse_rate(rate): rate for queue in queues if (rate := queue.policy.rate)}
    slowest_first = sorted(rates, key=lambda rate: (rate[0] / rate[1], rate[0]))
    return _Group(queues, sorted(limits), [rates[each] for each in slowest_first])
