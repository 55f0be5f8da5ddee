"""With this folder on PYTHONPATH, each commit that wrote takes 2 ms more, as on a slower disk."""

import time
from weakref import WeakKeyDictionary

from actiond.store.sqlite.database import SqliteDatabase

_commit = SqliteDatabase.commit
_changes: WeakKeyDictionary[SqliteDatabase, int] = WeakKeyDictionary()


def _slow_commit(self: SqliteDatabase) -> None:
    _commit(self)
    if self.connection.total_changes != _changes.get(self, 0):
        _changes[self] = self.connection.total_changes
        time.sleep(0.002)


SqliteDatabase.commit = _slow_commit  # type: ignore[method-assign]
