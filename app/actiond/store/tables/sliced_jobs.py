"""The large jobs that the broker has begun, and must finish even after a crash."""

from typing import TypeAlias

from actiond.store.database import Database

Job: TypeAlias = tuple[str, int]  # its kind, and the action, step or batch that it is about


class SlicedJobTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Job]:
        return self._database.read("SELECT kind, subject FROM sliced_jobs ORDER BY subject, kind")

    def add(self, job: Job) -> None:
        self._database.write("INSERT INTO sliced_jobs VALUES (?, ?)", job)

    def remove(self, job: Job) -> None:
        self._database.write("DELETE FROM sliced_jobs WHERE kind = ? AND subject = ?", job)
