"""The sliding window of starts that the rules for rates share."""

import math

from actiond.model.templates.policy import parse_rate
from actiond.store.tables.queues import Starts

# Starts close together are stored as one entry, so a high rate costs no more than a low one.
_ENTRIES_IN_A_PERIOD = 100
# A worker reports a start just before the handler runs, so each start counts slightly longer.
_MARGIN_SECONDS = 0.01


class Window:
    """A view of `starts` at one time. It changes that list in place."""

    def __init__(self, rate: str, starts: list[Starts], now: float) -> None:
        self._most, self._period = parse_rate(rate)
        self.starts = starts
        self._now = now
        while self.frees_at <= now:
            del starts[0]
        # A start lies in the future if the clock was set back while no broker ran.
        if starts and starts[-1].last > now:
            for each in starts:
                each.first, each.last = min(each.first, now), min(each.last, now)

    @property
    def left(self) -> int:
        return self._most - sum(each.count for each in self.starts)

    @property
    def frees_at(self) -> float:
        """The time at which the oldest start stops counting."""
        return self.starts[0].last + self._period + _MARGIN_SECONDS if self.starts else math.inf

    def add_start(self) -> None:
        starts, now = self.starts, self._now
        if not starts or now - starts[-1].first >= self._period / _ENTRIES_IN_A_PERIOD:
            starts.append(Starts(now, now, 0))
        starts[-1].last = now
        starts[-1].count += 1
