"""Which actions wait for which others."""

from actiond.model.templates.policy import MAX_COUNT
from actiond.store.database import Database

# This gives the action that waits in a row of `dependencies`. For a step, that is its workflow.
_DEPENDANT = """coalesce((SELECT steps.action FROM steps WHERE seq = dependencies.action),
                         dependencies.action)"""


class DependencyTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, action: int, start: int, needs: list[tuple[int, bool]]) -> None:
        """Each need is a `seq`, and whether the action has yet to be told of that one's end."""
        self._database.write_many(
            "INSERT INTO dependencies VALUES (?, ?, ?, ?)",
            [(action, at, need, int(pending)) for at, (need, pending) in enumerate(needs, start)],
        )

    def remove(self, action: int) -> None:
        self._database.write("DELETE FROM dependencies WHERE action = ?", (action,))

    def needs_of(self, action: int, start: int = 0, limit: int = MAX_COUNT) -> list[int]:
        sql = """SELECT needs FROM dependencies WHERE action = ? AND position >= ?
                 ORDER BY position LIMIT ?"""
        return [need for (need,) in self._database.read(sql, (action, start, limit))]

    def count_needs(self, action: int) -> int:
        sql = "SELECT count(*) FROM dependencies WHERE action = ?"
        return int(self._database.read(sql, (action,))[0][0])

    def take_pending(self, need: int, limit: int) -> list[int]:
        """Return some actions that have yet to be told of this one's end, and mark them told."""
        rows = self._database.read(
            "SELECT action, position FROM dependencies WHERE needs = ? AND pending = 1 LIMIT ?",
            (need, limit),
        )
        sql = "UPDATE dependencies SET pending = 0 WHERE action = ? AND position = ?"
        self._database.write_many(sql, rows)
        return sorted(action for action, _ in rows)

    def all_dependants(self, need: int) -> set[int]:
        """Return the actions that wait for this one: directly, in a step, or through others."""
        rows = self._database.read(
            f"""WITH RECURSIVE waiting (action) AS (
                    SELECT {_DEPENDANT} FROM dependencies WHERE needs = ?
                    UNION SELECT {_DEPENDANT}
                    FROM dependencies JOIN waiting ON needs = waiting.action)
                SELECT action FROM waiting""",
            (need,),
        )
        return {action for (action,) in rows}

    def is_needed(self, need: int) -> bool:
        sql = "SELECT 1 FROM dependencies WHERE needs = ? LIMIT 1"
        return bool(self._database.read(sql, (need,)))

    def is_needed_by_unfinished(self, need: int) -> bool:
        sql = """SELECT 1 FROM dependencies JOIN actions ON seq = action
                 WHERE needs = ? AND ended_at IS NULL LIMIT 1"""
        return bool(self._database.read(sql, (need,)))
