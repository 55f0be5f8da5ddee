"""The log of stored events."""

from typing import Literal, NamedTuple, TypeAlias

from actiond.store.database import Database

Kind: TypeAlias = Literal["status", "final", "progress", "output"]


class StoredEvent(NamedTuple):
    id: int
    action: int
    kind: Kind
    data: str
    body: str | None


class EventTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._added: list[tuple[int, int, Kind, str, str | None]] = []

    def add(self, event_id: int, action: int, kind: Kind, data: str, body: str | None) -> None:
        self._added.append((event_id, action, kind, data, body))

    def flush(self) -> None:
        if self._added:
            self._database.write_many("INSERT INTO events VALUES (?, ?, ?, ?, ?)", self._added)
            self._added.clear()

    def remove_of(self, actions: list[int]) -> None:
        self.flush()
        self._database.write_many("DELETE FROM events WHERE action = ?", [(a,) for a in actions])

    def get(self, event_id: int) -> StoredEvent | None:
        self.flush()
        rows = self._database.read("SELECT * FROM events WHERE id = ?", (event_id,))
        return StoredEvent(*rows[0]) if rows else None

    def after(self, position: int, limit: int, action: int | None = None) -> list[tuple[int, int]]:
        """Return the id and action of the next events, without their text, which may be large."""
        scope, values = ("", ()) if action is None else ("action = ? AND", (action,))
        return self._database.read(
            f"SELECT id, action FROM events WHERE {scope} id > ? ORDER BY id LIMIT ?",
            (*values, position, limit),
        )
