"""What the store's SQL needs from a database."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias

Row: TypeAlias = tuple[Any, ...]


class StoreUnavailable(Exception):
    """The disk is full or the database is away. The open transaction is void."""

    # The next session, here or with another broker, is likely to succeed: callers need not hear.
    is_transient = False


class StoreDamaged(StoreUnavailable):
    """Waiting will not mend it."""


class Database(Protocol):
    """A connection whose statements, with `?` for each value, join one transaction."""

    def read(self, sql: str, values: Sequence[object] = ()) -> list[Row]: ...

    def write(self, sql: str, values: Sequence[object] = ()) -> None: ...

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    def commit(self) -> None:
        """Returns only once the transaction is synced."""

    def rollback(self) -> None: ...

    def close(self) -> None: ...


class Writer(Database, Protocol):
    def lead(self) -> None:
        """Become the one that writes, or raise StoreUnavailable while another is."""

    def reader(self) -> Database:
        """Another connection, which sees one committed moment until its rollback."""
