"""What the rules keep for each concurrency key: its turn, and its recent starts."""

import msgspec

from actiond.model.action.record import Record
from actiond.store.database import Database
from actiond.store.tables.actions import LimitKey
from actiond.store.tables.queues import Starts

_OF_KEY = "queue = ? AND owner = ? AND limit_key = ?"


class TurnTable:
    """Has a row for each key that has a ready action in a fair queue."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: LimitKey, first: Record, held: int, last_token: int) -> None:
        self._database.write(
            """INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (queue, owner, limit_key)
               DO UPDATE SET priority = excluded.priority, held = excluded.held,
                   last_token = coalesce(nullif(excluded.last_token, 0), turns.last_token),
                   action = excluded.action""",
            (*key, first.priority, held, last_token, first.seq),
        )

    def remove(self, key: LimitKey) -> None:
        self._database.write(f"DELETE FROM turns WHERE {_OF_KEY}", key)

    def remove_queue(self, queue: str) -> None:
        self._database.write("DELETE FROM turns WHERE queue = ?", (queue,))

    def next_action(self, queue: str, owner: str) -> int | None:
        rows = self._database.read(
            """SELECT action FROM turns WHERE queue = ? AND owner = ?
               ORDER BY priority DESC, held, last_token, action LIMIT 1""",
            (queue, owner),
        )
        return rows[0][0] if rows else None


class KeyStartTable:
    """A key's starts are stored as seconds from its `due`, so changing that column moves them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: LimitKey) -> list[Starts]:
        rows = self._database.read(f"SELECT due, starts FROM key_starts WHERE {_OF_KEY}", key)
        return [
            each.shifted(due)
            for due, text in rows
            for each in msgspec.json.decode(text, type=list[Starts])
        ]

    def put(self, key: LimitKey, starts: list[Starts], due: float) -> None:
        self._database.write(
            """INSERT INTO key_starts VALUES (?, ?, ?, ?, ?) ON CONFLICT (queue, owner, limit_key)
               DO UPDATE SET due = excluded.due, starts = excluded.starts""",
            (*key, due, msgspec.json.encode([each.shifted(-due) for each in starts]).decode()),
        )

    def remove(self, key: LimitKey) -> None:
        self._database.write(f"DELETE FROM key_starts WHERE {_OF_KEY}", key)

    def earliest(self, limit: int) -> list[tuple[LimitKey, float]]:
        sql = "SELECT queue, owner, limit_key, due FROM key_starts ORDER BY due LIMIT ?"
        return [(row[:3], row[3]) for row in self._database.read(sql, (limit,))]

    def shift(self, seconds: float) -> None:
        self._database.write("UPDATE key_starts SET due = due + ?", (seconds,))

    def bring_forward(self, queue: str, latest: float) -> None:
        sql = "UPDATE key_starts SET due = ? WHERE due > ? AND queue = ?"
        self._database.write(sql, (latest, latest, queue))
