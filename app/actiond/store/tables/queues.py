"""The registered queues, and how many actions each has in each phase."""

import hashlib
from collections import defaultdict

import msgspec

from actiond.model.action.lifecycle import FINAL, STATUS, Phase
from actiond.model.templates.definition import Definition
from actiond.store.database import Database


class Starts(msgspec.Struct, array_like=True):
    """So many actions started from `first` to `last`."""

    first: float
    last: float
    count: int

    def shifted(self, seconds: float) -> "Starts":
        return Starts(self.first + seconds, self.last + seconds, self.count)


class QueueTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[tuple[Definition, bool]]:
        """Return each definition, and whether its queue is paused."""
        rows = self._database.read("SELECT definition, paused FROM queues ORDER BY name")
        return [(msgspec.json.decode(text, type=Definition), bool(paused)) for text, paused in rows]

    def put(self, definition: Definition) -> None:
        self._database.write(
            """INSERT INTO queues VALUES (?, ?, 0, '[]')
               ON CONFLICT (name) DO UPDATE SET definition = excluded.definition""",
            (definition.name, msgspec.json.encode(definition).decode()),
        )

    def remove(self, name: str) -> None:
        self._database.write("DELETE FROM queues WHERE name = ?", (name,))

    def set_paused(self, name: str, paused: bool) -> None:
        self._database.write("UPDATE queues SET paused = ? WHERE name = ?", (int(paused), name))

    def recent_starts(self) -> dict[str, list[Starts]]:
        rows = self._database.read("SELECT name, recent_starts FROM queues")
        return {name: msgspec.json.decode(text, type=list[Starts]) for name, text in rows}

    def set_recent_starts(self, name: str, starts: list[Starts]) -> None:
        text = msgspec.json.encode(starts).decode()
        self._database.write("UPDATE queues SET recent_starts = ? WHERE name = ?", (text, name))

    def rank(self, definition: Definition) -> int:
        """Return a number that is higher for a definition that first appeared later."""
        digest = hashlib.sha256(msgspec.json.encode(definition)).hexdigest()
        if rows := self._database.read("SELECT rank FROM definitions WHERE digest = ?", (digest,)):
            return int(rows[0][0])
        [(rank,)] = self._database.read("SELECT coalesce(max(rank), 0) + 1 FROM definitions")
        self._database.write("INSERT INTO definitions VALUES (?, ?)", (digest, rank))
        return int(rank)


class Counts:
    """These are updated as actions move, since counting rows is slow in a long queue."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.of: defaultdict[str, dict[Phase, int]] = defaultdict(lambda: dict.fromkeys(STATUS, 0))
        self._as_stored: dict[str, dict[Phase, int]] = {}  # for queues changed since
        for queue, phase, actions in database.read("SELECT * FROM counts"):
            self.of[queue][phase] = actions

    def move(self, queue: str, previous: Phase | None, phase: Phase) -> None:
        counts = self.of[queue]
        if queue not in self._as_stored:
            self._as_stored[queue] = counts.copy()
        if previous:
            counts[previous] -= 1
        counts[phase] += 1

    def unfinished(self, queue: str) -> int:
        return sum(count for phase, count in self.of[queue].items() if phase not in FINAL)

    def flush(self) -> None:
        if self._as_stored:
            self._database.write_many(
                """INSERT INTO counts VALUES (?, ?, ?)
                   ON CONFLICT (queue, phase) DO UPDATE SET actions = excluded.actions""",
                [
                    (queue, phase, actions)
                    for queue, stored in self._as_stored.items()
                    for phase, actions in self.of[queue].items()
                    if actions != stored[phase]
                ],
            )
            self._as_stored.clear()
