"""Schedules, by name."""

import msgspec

from actiond.model.json.codec import Escaped
from actiond.model.schedule import ScheduleState
from actiond.store.database import Database


class ScheduleTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[Escaped, ScheduleState]:
        rows = self._database.read("SELECT name, schedule FROM schedules")
        return {name: msgspec.json.decode(text, type=ScheduleState) for name, text in rows}

    def put(self, name: str, state: ScheduleState) -> None:
        self._database.write(
            """INSERT INTO schedules VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET schedule = excluded.schedule""",
            (name, msgspec.json.encode(state).decode()),
        )

    def remove(self, name: str) -> None:
        self._database.write("DELETE FROM schedules WHERE name = ?", (name,))
