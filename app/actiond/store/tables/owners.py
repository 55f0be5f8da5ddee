"""How many unfinished actions each owner has in each queue."""

from collections import defaultdict

from msgspec import Struct

from actiond.model.action.lifecycle import HELD, WAITING, Phase
from actiond.store.database import Database
from actiond.store.tables.queues import Counts


class Share(Struct, gc=False):
    """One owner's part of one queue."""

    waiting: int = 0
    ready: int = 0
    held: int = 0
    last_token: int = 0  # This is the token of its latest assignment, and is not stored.

    def add(self, phase: Phase, count: int) -> None:
        if phase in WAITING:
            self.waiting += count
            if phase == "ready":
                self.ready += count
        elif phase in HELD:
            self.held += count


class OwnerCounts:
    """The owner "" is not stored, so a service without keys writes nothing here."""

    def __init__(self, database: Database, totals: Counts) -> None:
        self._database = database
        self.of: defaultdict[str, defaultdict[str, Share]] = defaultdict(lambda: defaultdict(Share))
        self._unsaved: set[tuple[str, str]] = set()
        for queue, owner, *counts in database.read("SELECT * FROM owner_counts"):
            self.of[queue][owner] = Share(*counts)
        for queue, phases in totals.of.items():
            shares = self.of[queue].values()
            rest = Share(
                sum(phases[phase] for phase in WAITING) - sum(each.waiting for each in shares),
                phases["ready"] - sum(each.ready for each in shares),
                sum(phases[phase] for phase in HELD) - sum(each.held for each in shares),
            )
            if rest != Share():
                self.of[queue][""] = rest
        # For each queue, these owners' counts have changed since the scheduler last looked.
        self.changed = defaultdict(set, {queue: set(shares) for queue, shares in self.of.items()})

    def move(self, queue: str, owner: str, previous: Phase | None, phase: Phase) -> None:
        if previous == "assigned" and phase == "active":
            return
        share = self.of[queue][owner]
        if previous:
            share.add(previous, -1)
        share.add(phase, 1)
        self.changed[queue].add(owner)
        if owner:
            self._unsaved.add((queue, owner))

    def flush(self) -> None:
        if self._unsaved:
            shares = [(queue, owner, self.of[queue][owner]) for queue, owner in self._unsaved]
            self._database.write_many(
                """INSERT INTO owner_counts VALUES (?, ?, ?, ?, ?) ON CONFLICT (queue, owner)
                   DO UPDATE SET waiting = excluded.waiting, ready = excluded.ready,
                                 held = excluded.held""",
                [(queue, owner, s.waiting, s.ready, s.held) for queue, owner, s in shares],
            )
            self._unsaved.clear()
