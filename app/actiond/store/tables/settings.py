"""Values that the service makes for itself once, and keeps for the life of its store."""

import secrets

from actiond.store.database import Database


class SettingTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        rows = self._database.read("SELECT value FROM settings WHERE name = ?", (name,))
        return str(rows[0][0]) if rows else None

    def put(self, name: str, value: str) -> None:
        self._database.write(
            """INSERT INTO settings VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET value = excluded.value""",
            (name, value),
        )

    def random(self, name: str) -> str:
        """Return 32 random bytes in hex, which are made when they are first asked for."""
        if (value := self.get(name)) is None:
            self.put(name, value := secrets.token_hex(32))
        return value
