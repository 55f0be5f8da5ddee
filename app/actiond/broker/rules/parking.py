"""Makes only as many of a key's actions ready as the rules for keys allow.

The rest are parked, outside the index that the scheduler reads, so a key that must wait costs the
others nothing.
"""

from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import HELD, Phase
from actiond.model.action.record import Record
from actiond.store.tables.actions import LimitKey

_BATCH_SIZE = 1000


class Parking(Rule):
    policy_options = ("limit_per_key", "rate_per_key")

    def start(self) -> None:
        self._limits = self._current_limits()
        self._balancing = False
        self.state.queues.on_change.append(self._follow_new_limits)

    def _current_limits(self) -> dict[str, tuple[object, ...]]:
        return {
            name: tuple(getattr(queue.policy, option) for option in self.policy_options)
            for name, queue in self.state.queues.by_name.items()
            if self.concerns(queue)
        }

    def holds(self, record: Record) -> Phase | None:
        return "parked" if record.key is not None and record.queue in self._limits else None

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.key is None or record.queue not in self._limits:
            return
        if record.phase not in HELD and not self._balancing:
            self._balance((record.queue, record.owner, record.key))

    def _follow_new_limits(self) -> None:
        old, self._limits = self._limits, self._current_limits()
        for queue in {name for name, _ in old.items() ^ self._limits.items()}:
            for owner, key in self.store.actions.limit_keys(queue):
                self._balance((queue, owner, key))

    def _balance(self, key: LimitKey) -> None:
        """Make the key's first actions ready, as far as it has free slots, and park the others."""
        actions = self.store.actions
        self._balancing = True
        free = self.operations.key_slots(key)
        while free > 0 and (parked := actions.first_of_key(key, "parked", min(free, _BATCH_SIZE))):
            free -= self._move(parked, "ready")
        while free < 0 and (ready := actions.last_ready(key, min(-free, _BATCH_SIZE))):
            free += self._move(ready, "parked")
        while (
            (parked := actions.first_of_key(key, "parked", 1))
            and (ready := actions.last_ready(key, 1))
            and (-parked[0].priority, parked[0].seq) < (-ready[0].priority, ready[0].seq)
        ):
            self._move(ready, "parked")
            self._move(parked, "ready")
        self._balancing = False

    def _move(self, records: list[Record], phase: Phase) -> int:
        for record in records:
            self.operations.move(record, phase)
        return len(records)
