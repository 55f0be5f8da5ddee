"""Keeps a SQLite store able to delete, and so to recover, when its disk fills."""

import shutil
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from actiond.disk import open_private
from actiond.model.limits import MIB
from actiond.store.database import Database
from actiond.store.sqlite.database import SPARE_FILE, SqliteDatabase

_MAX_SPARE = 4 * MIB
# With less free space than this, the WAL could fill the disk before SQLite's own checkpoint.
_LOW_SPACE = 64 * MIB
_POLL_SECONDS = 1.0


def reusable_bytes(database: Database) -> int:
    """Return the size of the pages that deletions have freed inside a SQLite file."""
    sql = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
    return int(database.read(sql)[0][0])


class SpareSpace:
    """Manages disk space between transactions. Its methods are best-effort, and never raise."""

    def __init__(self, database: SqliteDatabase, folder: Path, min_free: int) -> None:
        self._database = database
        self._folder = folder
        self._min_free = min_free
        # Deleting rows needs disk space too, so this file reserves some for when the disk is full.
        self._spare = folder / SPARE_FILE
        self._spare_size = min(min_free // 4, _MAX_SPARE)
        self._next_check = 0.0
        self._is_low = False

    def after_commit(self) -> None:
        if self._is_low:
            self._database.try_to_empty_wal()
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + _POLL_SECONDS
            with suppress(OSError, sqlite3.Error):
                self._check_space()

    def after_failure(self) -> None:
        with suppress(OSError):
            if shutil.disk_usage(self._folder).free < _LOW_SPACE:
                self._spare.unlink(missing_ok=True)
                self._database.try_to_empty_wal()

    def _check_space(self) -> None:
        free = shutil.disk_usage(self._folder).free
        self._is_low = free < _LOW_SPACE
        if free < self._min_free:
            self._shrink(free)
        elif not self._spare.exists():
            with open(self._spare, "wb", opener=open_private) as file:
                file.write(bytes(self._spare_size))

    def _shrink(self, free: int) -> None:
        """Give a mostly empty file's space back, since uploads cannot use its free pages."""
        connection = self._database.connection
        [(used, reusable)] = connection.execute(
            """SELECT (page_count - freelist_count) * page_size, freelist_count * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        )
        # VACUUM copies the pages in use through memory and the WAL, while the broker waits.
        if used < min(reusable, free // 2, _LOW_SPACE):
            connection.execute("VACUUM")
            self._database.try_to_empty_wal()
