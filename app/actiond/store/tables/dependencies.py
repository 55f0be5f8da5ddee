"""Which actions wait for which others."""

from actiond.model.action.record import Record
from actiond.store.database import Database
from actiond.store.tables.actions import ActionTable


class DependencyTable:
    def __init__(self, database: Database, actions: ActionTable) -> None:
        self._database = database
        self._actions = actions

    def replace(self, action: int, needs: list[int]) -> None:
        self._database.write("DELETE FROM dependencies WHERE action = ?", (action,))
        self._database.write_many(
            "INSERT INTO dependencies VALUES (?, ?, ?)",
            [(action, position, need) for position, need in enumerate(needs)],
        )

    def needs_of(self, action: int) -> list[int]:
        sql = "SELECT needs FROM dependencies WHERE action = ? ORDER BY position"
        return [need for (need,) in self._database.read(sql, (action,))]

    def dependants_of(self, need: int) -> list[Record]:
        """Return each action that waits for this one, as often as it lists it."""
        sql = "SELECT action FROM dependencies WHERE needs = ? ORDER BY action"
        found = [self._actions.by_seq(seq) for (seq,) in self._database.read(sql, (need,))]
        return [record for record in found if record]

    def is_needed(self, need: int) -> bool:
        sql = "SELECT 1 FROM dependencies WHERE needs = ? LIMIT 1"
        return bool(self._database.read(sql, (need,)))
