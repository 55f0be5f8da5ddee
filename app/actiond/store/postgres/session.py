"""A PostgreSQL connection that buffers writes, and sends them with the next read or commit."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import psycopg
from psycopg import conninfo

from actiond.model.errors import SetupError
from actiond.store.database import Row, StoreUnavailable
from actiond.store.postgres import dialect

SCHEMA = "actiond"

# These timeouts detect a silent server in time for a takeover. The URL can override them.
_DEFAULTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "keepalives_count": "3",
    "target_session_attrs": "read-write",
}
# Each query is written for one index. A queue's tables swing between empty and huge faster than
# their statistics follow, so the planner is left no other choice.
_SETTINGS = f"""
SET search_path = {SCHEMA};
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET enable_sort = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET jit = off;
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') = 'off';
"""
# A retry would meet these SQLSTATEs again: a full disk, no memory, a limit passed, damaged data.
_PERMANENT_ERRORS = ("53100", "53200", "54", "XX")
# One turn may write more than the 256 MiB that a jsonb value can hold.
_MAX_VALUE_BYTES = 32 * 1024 * 1024


class ConnectionLost(StoreUnavailable):
    is_transient = True


def parameters_of(url: str) -> dict[str, Any]:
    try:
        return _DEFAULTS | conninfo.conninfo_to_dict(url) | {"client_encoding": "utf8"}
    except psycopg.ProgrammingError:
        # The parser's message may quote the password.
        raise SetupError("the store's URL is not like postgresql://user@host/database") from None


class Session:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._connection: psycopg.Connection[Row] | None = None
        self._buffered: list[tuple[str, Sequence[object] | None]] = []
        self._for_many_rows: dict[str, str] = {}
        self.in_transaction = False

    @contextmanager
    def connected(self) -> Iterator[psycopg.Connection[Row]]:
        try:
            if self._connection is None:
                self._connection = psycopg.connect(
                    **self._parameters, autocommit=True, prepare_threshold=0
                )
                self._connection.execute(_SETTINGS, prepare=False)
            yield self._connection
        except (psycopg.OperationalError, psycopg.InternalError) as error:
            self.close()
            kind = (
                StoreUnavailable
                if (error.sqlstate or "").startswith(_PERMANENT_ERRORS)
                else ConnectionLost
            )
            raise kind(" ".join(str(error).split())) from error

    def backend_pid(self) -> int:
        """Return the id of the server process behind this connection."""
        with self.connected() as connection:
            [(pid,)] = connection.execute("SELECT pg_backend_pid()", prepare=False)
        return int(pid)

    def begin(self, how: str = "") -> None:
        if not self.in_transaction:
            self.in_transaction = True
            self._buffered.append((f"BEGIN {how}", None))

    def write(self, sql: str, values: Sequence[object] = ()) -> None:
        self.begin()
        self._buffered.append((dialect.statement(sql), values))

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):
            if sql not in self._for_many_rows:
                types = self._types_of_values(sql)
                self._for_many_rows[sql] = dialect.for_many_rows(sql, types)
            self.begin()
            self._buffered += [(self._for_many_rows[sql], [array]) for array in _json_arrays(rows)]

    def _types_of_values(self, sql: str) -> list[str]:
        with self.connected() as connection:
            connection.execute(f"PREPARE probe AS {dialect.numbered(sql)}", prepare=False)
            [(types,)] = connection.execute(
                "SELECT parameter_types::text[] FROM pg_prepared_statements WHERE name = 'probe'"
            )
            connection.execute("DEALLOCATE probe", prepare=False)
        return list(types)

    def read(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self._send(dialect.statement(sql), values).fetchall()

    def commit(self) -> None:
        if self.in_transaction:
            self._send("COMMIT", None)
            self.in_transaction = False

    def _send(self, last: str, values: Sequence[object] | None) -> psycopg.Cursor[Row]:
        """Send the buffered statements and then `last`, in one round trip."""
        buffered, self._buffered = self._buffered, []
        with self.connected() as connection:
            if not buffered:
                return connection.execute(last, values)
            with connection.pipeline():
                for sql, buffered_values in buffered:
                    connection.execute(sql, buffered_values)
                return connection.execute(last, values)

    def rollback(self) -> None:
        """Roll back without raising. If that fails, close the connection, which also rolls back."""
        self._buffered.clear()
        self.in_transaction = False
        if self._connection:
            try:
                self._connection.rollback()
            except psycopg.Error:
                self.close()

    def close(self) -> None:
        self._buffered.clear()
        self.in_transaction = False
        if connection := self._connection:
            self._connection = None
            connection.close()


def _json_arrays(rows: list[Sequence[object]]) -> list[str]:
    array, half = msgspec.json.encode(rows), len(rows) // 2
    if len(array) <= _MAX_VALUE_BYTES or not half:
        return [array.decode()]
    del array
    return _json_arrays(rows[:half]) + _json_arrays(rows[half:])
