"""Finds a queue's next action: that of the owner whose turn it is."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from actiond.broker.queues import Queue
from actiond.broker.rule_set import RuleSet
from actiond.broker.scheduling.owner_turns import OwnerTurns
from actiond.broker.state import BrokerState
from actiond.model.action.record import Record

_READ_BATCH_SIZE = 64
_MAX_SKIPPED = 256


@dataclass
class _Line:
    """One owner's ready actions in one queue, as far as this turn has read them."""

    ahead: deque[Record] = field(default_factory=deque)
    skipped: dict[int, Record] = field(default_factory=dict)
    read: int = 0


class ReadyActions:
    def __init__(self, state: BrokerState, rules: RuleSet) -> None:
        self._state = state
        self._rules = rules
        self._turns: dict[str, OwnerTurns] = {}
        self._lines: defaultdict[tuple[str, str], _Line] = defaultdict(_Line)

    def first(self, queue: Queue, room: int, may_start: Callable[[Record], bool]) -> Record | None:
        """Return the first that may start. `room` is about how many the workers can take now."""
        if (turns := self._turns.get(queue.name)) is None:
            turns = self._turns[queue.name] = OwnerTurns(self._state.store.owners, queue.name)
        while (owner := turns.first()) is not None:
            line = self._lines[queue.name, owner]
            if (record := self._rules.first_ready(queue, owner)) and may_start(record):
                return record
            while line.ahead or self._read(queue, owner, line, room):
                record = line.ahead[0]
                if record.phase == "ready":
                    if may_start(record):
                        return record
                    line.skipped[record.seq] = record
                line.ahead.popleft()
            turns.pass_over(owner)
        return None

    def _read(self, queue: Queue, owner: str, line: _Line, room: int) -> bool:
        turns, skipped = self._turns[queue.name], len(line.skipped)
        if skipped >= _MAX_SKIPPED:
            return False
        if turns.is_contested:  # The owner may get only one of the slots.
            room = min(room, line.read + 1)
        wanted = max(self._rules.available_slots(queue, room), skipped, 1)
        actions, count = self._state.store.actions, turns.shares[owner].ready
        ready = actions.next_ready(
            queue.name, owner, skipped + min(wanted, _READ_BATCH_SIZE), count
        )
        line.ahead.extend(record for record in ready if record.seq not in line.skipped)
        line.read += len(line.ahead)
        return bool(line.ahead)

    def end_turn(self) -> list[Record]:
        """Forget what was read, and return the actions that were skipped."""
        skipped: list[Record] = []
        for (queue, _), line in self._lines.items():
            self._turns[queue].start_over()
            skipped += line.skipped.values()
        self._lines.clear()
        return skipped
