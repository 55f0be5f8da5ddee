"""API keys, stored hashed."""

from actiond.store.database import Database, Row


class KeyTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, digest: str, name: str, role: str, now: float) -> None:
        self._database.write(
            "INSERT INTO keys VALUES (?, ?, ?, ?, NULL)", (digest, name, role, now)
        )

    def valid(self) -> list[Row]:
        """The name, role and digest of each key that is not revoked."""
        return self._database.read(
            "SELECT name, role, digest FROM keys WHERE revoked_at IS NULL ORDER BY created_at"
        )

    def any_ever(self) -> bool:
        return bool(self._database.read("SELECT 1 FROM keys LIMIT 1"))
