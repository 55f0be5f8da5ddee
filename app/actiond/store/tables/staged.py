"""What an attempt has asked for, from when its worker sends it until it has been applied."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from actiond.model.json.codec import MAX_INDEX_TEXT
from actiond.store.database import Database

Kind: TypeAlias = Literal["next", "after", "outcome"]

_ROWS_AT_A_TIME = 16  # A row may hold a whole action.


class StagedTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, batch: int, kind: Kind, start: int, items: Sequence[tuple[str, str]]) -> None:
        """Each item is an `@id` and its data."""
        if items:
            self._database.write_many(
                "INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (batch, kind, position, len(data), name[:MAX_INDEX_TEXT], data)
                    for position, (name, data) in enumerate(items, start)
                ],
            )

    def read(self, batch: int, kind: Kind, start: int, end: int) -> Iterator[str]:
        for first in range(start, end, _ROWS_AT_A_TIME):
            rows = self._database.read(
                """SELECT data FROM staged
                   WHERE batch = ? AND kind = ? AND position >= ? AND position < ?
                   ORDER BY position""",
                (batch, kind, first, min(first + _ROWS_AT_A_TIME, end)),
            )
            yield from (data for (data,) in rows)

    def after_but_not_next(self, batch: int, start: int, end: int) -> list[str]:
        # With NOT EXISTS, PostgreSQL may scan all of the attempt's next actions for each row.
        rows = self._database.read(
            """SELECT data FROM staged AS needed
               WHERE batch = ? AND kind = 'after' AND position >= ? AND position < ?
               AND (SELECT 1 FROM staged
                    WHERE batch = needed.batch AND name = needed.name AND kind = 'next'
                    LIMIT 1) IS NULL""",
            (batch, start, end),
        )
        return [data for (data,) in rows]

    def sizes(self, batch: int, limit: int) -> list[tuple[Kind, int, int]]:
        """Return the kind, position and size of some of the batch's rows."""
        sql = "SELECT kind, position, size FROM staged WHERE batch = ? LIMIT ?"
        return self._database.read(sql, (batch, limit))

    def remove(self, batch: int, rows: list[tuple[Kind, int]]) -> None:
        sql = "DELETE FROM staged WHERE batch = ? AND kind = ? AND position = ?"
        self._database.write_many(sql, [(batch, *row) for row in rows])
