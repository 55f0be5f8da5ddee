"""The stored files, and which actions name them."""

from actiond.model.files import Blob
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
        """The file, if `owner` uploaded it or has an action that names it. None is anyone."""
        rows = self._database.read(
            "SELECT owner, id, name, encoding_format, size, sha256 FROM blobs WHERE id = ?",
            (blob_id,),
        )
        if rows and (owner in (None, rows[0][0]) or self._used_by_owner(blob_id, owner)):
            return Blob(*rows[0][1:])
        return None

    def _used_by_owner(self, blob_id: str, owner: str | None) -> bool:
        sql = """SELECT 1 FROM blob_uses JOIN actions ON seq = action
                 WHERE blob = ? AND owner = ? LIMIT 1"""
        return bool(self._database.read(sql, (blob_id, owner)))

    def use(self, blob_id: str, action: int) -> None:
        self._database.write(
            "INSERT INTO blob_uses VALUES (?, ?) ON CONFLICT DO NOTHING", (action, blob_id)
        )
        self._database.write("UPDATE blobs SET unused_since = NULL WHERE id = ?", (blob_id,))
