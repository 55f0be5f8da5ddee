"""Opens the database that the options name."""

from pathlib import Path

from actiond.model.errors import SetupError
from actiond.store.database import Writer
from actiond.store.sqlite.database import SqliteDatabase


def is_postgres(location: str) -> bool:
    return location.startswith(("postgresql://", "postgres://"))


def open_database(store: str | None, data: Path) -> Writer:
    """With no `store`, the SQLite file in the data folder."""
    if store is None:
        return SqliteDatabase.open(data)
    if not is_postgres(store):
        raise SetupError("--store takes a postgresql:// URL; for SQLite, name a folder with --data")
    try:
        from actiond.store.postgres.leader import PostgresDatabase
    except ImportError:
        raise SetupError("PostgreSQL needs its extra: pip install '.[postgres]'") from None
    return PostgresDatabase.open(store)
