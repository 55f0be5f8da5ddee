"""With `fair`, an owner's keys take turns among actions of equal priority.

The next action comes from the key with the fewest running, and among equals from the one served
longest ago. The store keeps the keys in that order, so their number does not slow the choice.
"""

import json
import math
from collections import OrderedDict

from actiond.broker.queues import Queue
from actiond.broker.rules.base import Rule
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import NO_KEY, Record
from actiond.store.tables.actions import LimitKey

_SETTING = "fair_queues"
_BATCH_SIZE = 200
_REMEMBERED_KEYS = 10_000


class FairKeys(Rule):
    policy_options = ("fair",)

    def start(self) -> None:
        self._changed: set[LimitKey] = set()
        # A key with no ready action has no row, yet must not go first whenever it comes back.
        self._last_tokens = OrderedDict[LimitKey, int]()
        # A queue may become fair while actions wait. For each fair queue, this holds the `seq`
        # through which those have been given their turns, or None once all have.
        self._indexed: dict[str, int | None] = json.loads(self.store.settings.get(_SETTING) or "{}")
        self._follow_policies()
        self.state.queues.on_change.append(self._follow_policies)

    def moved(self, record: Record, previous: Phase | None) -> None:
        if record.queue in self._indexed:
            key = self._note_change(record)
            if record.phase == "assigned":
                self._last_tokens[key] = self.store.last_token
                self._last_tokens.move_to_end(key)
                if len(self._last_tokens) > _REMEMBERED_KEYS:
                    self._last_tokens.popitem(last=False)

    def _note_change(self, record: Record) -> LimitKey:
        if record.key is None and not record.takes_turns:
            record.takes_turns = True
            self.store.actions.save(record)
        key = (record.queue, record.owner, NO_KEY if record.key is None else record.key)
        self._changed.add(key)
        return key

    def first_ready(self, queue: Queue, owner: str) -> Record | None:
        self.flush()
        seq = self.store.turns.next_action(queue.name, owner)
        return None if seq is None else self.store.actions.by_seq(seq)

    def flush(self) -> None:
        actions, turns = self.store.actions, self.store.turns
        while self._changed:
            key = self._changed.pop()
            if key[0] in self._indexed and (ready := actions.first_of_key(key, "ready", 1)):
                held = actions.count_of_key(key, "assigned", "active")
                turns.put(key, ready[0], held, self._last_tokens.get(key, 0))
            else:
                turns.remove(key)

    def _follow_policies(self) -> None:
        fair = [name for name, queue in self.state.queues.by_name.items() if self.concerns(queue)]
        for name in self._indexed.keys() - fair:
            self.store.turns.remove_queue(name)
        self._save({name: self._indexed.get(name, 0) for name in fair})

    def tick(self) -> None:
        indexed = self._indexed.copy()
        for name, seq in self._indexed.items():
            if seq is not None:
                records = self.store.actions.in_phase(name, "ready", seq, _BATCH_SIZE)
                for record in records:
                    self._note_change(record)
                indexed[name] = records[-1].seq if len(records) == _BATCH_SIZE else None
        self._save(indexed)

    def _save(self, indexed: dict[str, int | None]) -> None:
        if indexed != self._indexed:
            self._indexed = indexed
            self.store.settings.put(_SETTING, json.dumps(indexed))
        self.due = math.inf if all(seq is None for seq in indexed.values()) else 0.0
