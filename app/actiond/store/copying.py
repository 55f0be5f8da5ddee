"""Moves a SQLite store into an empty PostgreSQL one."""

import sqlite3
from contextlib import closing
from pathlib import Path

from actiond.model.errors import SetupError
from actiond.store.database import StoreUnavailable, Writer
from actiond.store.opening import is_postgres, open_database
from actiond.store.sqlite.database import FILE_NAME, SqliteDatabase

_STEP_BYTES = 8 * 1024 * 1024


def copy_store(source: Path, url: str) -> int:
    """All or nothing, with both held so that no broker runs on either. Returns how many actions."""
    folder = source.parent if source.name == FILE_NAME else source
    if not (folder / FILE_NAME).is_file():
        raise SetupError(f"there is no {FILE_NAME} in {source}: name the data folder")
    if not is_postgres(url):
        raise SetupError("the store to copy to must be a postgresql:// URL")
    with closing(SqliteDatabase.open(folder)) as old, closing(open_database(url, folder)) as new:
        try:
            new.lead()
            if any(new.read(f"SELECT 1 FROM {t} LIMIT 1") for t in ("counts", "keys", "queues")):
                raise SetupError("the PostgreSQL store is already in use: choose an empty database")
            for (table,) in old.read("SELECT name FROM sqlite_master WHERE type = 'table'"):
                _copy_table(old, new, table)
            new.commit()
        except (StoreUnavailable, sqlite3.DatabaseError) as error:
            raise SetupError(f"cannot copy {source} to PostgreSQL: {error}") from None
        return int(old.read("SELECT count(*) FROM actions")[0][0])


def _copy_table(old: SqliteDatabase, new: Writer, table: str) -> None:
    new.write(f"DELETE FROM {table}")
    cursor = old.connection.execute(f"SELECT * FROM {table}")
    columns = [column[0] for column in cursor.description]
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    rows, size = [], 0
    for row in cursor:
        rows.append(row)
        size += 100 + sum(len(value) for value in row if isinstance(value, str))
        if size > _STEP_BYTES:
            new.write_many(insert, rows)
            new.read("SELECT 1")  # which sends them
            rows, size = [], 0
    new.write_many(insert, rows)
