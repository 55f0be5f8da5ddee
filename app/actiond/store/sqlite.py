"""The embedded database: one SQLite file, synced at each commit."""

import fcntl
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from actiond.model.problems import SetupError
from actiond.store import migrations
from actiond.store.database import Row, StoreUnavailable

FILE_NAME = "store.sqlite"

_PRAGMAS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON; -- on macOS, a plain fsync stops at the drive's cache
PRAGMA wal_autocheckpoint = 4000;
PRAGMA journal_size_limit = 33554432;
PRAGMA cache_size = -8000;
PRAGMA temp_store = MEMORY;
"""


class SqliteDatabase:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._resources = ExitStack()
        self.connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._resources.callback(self.connection.close)

    @classmethod
    def open(cls, folder: Path) -> "SqliteDatabase":
        """Take the data folder for this process, and create or migrate its store."""
        path = folder / FILE_NAME
        with ExitStack() as resources:
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = resources.enter_context((folder / "lock").open("a"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                database = cls(path)
                resources.push(database._resources)
                database._migrate()
            except BlockingIOError:
                raise SetupError(
                    f"another broker holds the data folder {folder}: stop it, or choose another "
                    "with --data"
                ) from None
            except (OSError, sqlite3.Error) as error:
                raise SetupError(f"cannot open the store {path}: {error}") from None
            database._resources = resources.pop_all()
        return database

    def _migrate(self) -> None:
        [(found,)] = self.connection.execute("PRAGMA user_version")
        script = migrations.script_from(found, str(self._path))
        self.connection.executescript(_PRAGMAS)
        if script:
            self.connection.executescript(
                f"BEGIN; {script}; PRAGMA user_version = {migrations.current_format()}; COMMIT;"
            )

    def read(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        try:
            if not self.connection.in_transaction:
                self.connection.execute("BEGIN")
            return self.connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            raise StoreUnavailable(str(error)) from error

    def write(self, sql: str, values: Sequence[object] = ()) -> None:
        self.read(sql, values)

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            if not self.connection.in_transaction:
                self.connection.execute("BEGIN")
            self.connection.executemany(sql, rows)
        except sqlite3.OperationalError as error:
            raise StoreUnavailable(str(error)) from error

    def commit(self) -> None:
        try:
            self.connection.commit()
        except sqlite3.OperationalError as error:
            raise StoreUnavailable(str(error)) from error

    def rollback(self) -> None:
        self.connection.rollback()

    def reader(self) -> "SqliteDatabase":
        reader = SqliteDatabase(self._path)
        reader.connection.execute("PRAGMA query_only = ON")
        return reader

    def close(self) -> None:
        self._resources.close()
