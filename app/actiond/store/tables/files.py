"""The stored files, and which actions name them."""

from actiond.model.action.files import Blob
from actiond.store.database import Database


class FileTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, blob: Blob, owner: str, now: float) -> None:
        self._database.write(
            "INSERT INTO blobs VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            (blob.id, owner, blob.name, blob.encoding_format, blob.size, blob.sha256, now),
        )

    def get(self, blob_id: str, owner: str | None) -> Blob | None:
        """Return the file if `owner` is None, uploaded it, or has an action that names it."""
        rows = self._database.read(
            "SELECT owner, id, name, encoding_format, size, sha256 FROM blobs WHERE id = ?",
            (blob_id,),
        )
        if rows and (owner in (None, rows[0][0]) or self._used_by_owner(blob_id, owner)):
            return Blob(*rows[0][1:])
        return None

    def is_empty(self) -> bool:
        return not self._database.read("SELECT 1 FROM blobs LIMIT 1")

    def _used_by_owner(self, blob_id: str, owner: str | None) -> bool:
        sql = """SELECT 1 FROM blob_uses JOIN actions ON seq = action
                 WHERE blob = ? AND owner = ? LIMIT 1"""
        return bool(self._database.read(sql, (blob_id, owner)))

    def is_used_by(self, blob_id: str, action: int) -> bool:
        sql = "SELECT 1 FROM blob_uses WHERE action = ? AND blob = ?"
        return bool(self._database.read(sql, (action, blob_id)))

    def use(self, blob_id: str, action: int) -> None:
        self._database.write(
            "INSERT INTO blob_uses VALUES (?, ?) ON CONFLICT DO NOTHING", (action, blob_id)
        )
        self._database.write("UPDATE blobs SET unused_since = NULL WHERE id = ?", (blob_id,))

    def mark_unused(self, action: int, now: float) -> None:
        """Treat the files that only this action named as new uploads, which nothing uses yet."""
        self._database.write_many(
            "UPDATE blobs SET unused_since = ? WHERE id = ?",
            [(now, blob_id) for blob_id in self._drop_uses([action])],
        )

    def release(self, actions: list[int]) -> list[str]:
        """Forget the files that only these actions named, and return their ids."""
        return self._forget(self._drop_uses(actions))

    def remove_unused(self, before: float, limit: int) -> list[str]:
        sql = "SELECT id FROM blobs WHERE unused_since <= ? LIMIT ?"
        return self._forget([blob_id for (blob_id,) in self._database.read(sql, (before, limit))])

    def _drop_uses(self, actions: list[int]) -> list[str]:
        """Return the files that are left with no use."""
        among = f"action IN ({', '.join('?' * len(actions))})"
        used = self._database.read(f"SELECT DISTINCT blob FROM blob_uses WHERE {among}", actions)
        if used:
            self._database.write(f"DELETE FROM blob_uses WHERE {among}", actions)
        sql = "SELECT 1 FROM blob_uses WHERE blob = ? LIMIT 1"
        return [blob_id for (blob_id,) in used if not self._database.read(sql, (blob_id,))]

    def _forget(self, blob_ids: list[str]) -> list[str]:
        if blob_ids:
            self._database.write_many("DELETE FROM blobs WHERE id = ?", [(b,) for b in blob_ids])
        return blob_ids
