"""The store works in databases as their administrators commonly set them up."""

import sqlite3
from contextlib import closing

import psycopg

from actiond.store.opening import open_database
from actiond.store.postgres import dialect
from actiond.store.sqlite.database import FILE_NAME
from tests.gateway.checks import TASKS
from tests.store.test_released_formats import restore
from tests.support.postgres import needs_postgres

pytestmark = needs_postgres

PUBLISH = "CREATE PUBLICATION everything FOR ALL TABLES"
LEADER_OF_FORMAT_1 = """
CREATE TABLE leader AS SELECT 3::bigint AS epoch, 'an old broker' AS holder,
                              '-infinity'::timestamptz AS lease_ends, 1 AS format;
ALTER TABLE leader ALTER epoch SET NOT NULL;
"""
UNIDENTIFIED_TABLES = """
SELECT relname FROM pg_class
WHERE relnamespace = 'actiond'::regnamespace AND relkind = 'r' AND relreplident <> 'f'
AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)
"""


def test_a_service_runs_under_a_publication_of_all_tables(postgres, serve):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as connection:
        connection.execute(PUBLISH)
        http = serve(TASKS, "--workers", 1, "--store", url).http
        assert http.run("/echo")["actionStatus"] == "CompletedActionStatus"
        assert connection.execute(UNIDENTIFIED_TABLES).fetchall() == []


def test_a_published_store_of_format_1_is_upgraded(postgres, tmp_path):
    restore(1, tmp_path)
    with (
        closing(sqlite3.connect(tmp_path / FILE_NAME)) as old,
        psycopg.connect(url := postgres.new_database(), autocommit=True) as connection,
    ):
        connection.execute(
            f"CREATE SCHEMA actiond; SET search_path = actiond; {LEADER_OF_FORMAT_1}"
        )
        tables = old.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        for table, definition in tables:
            connection.execute(dialect.schema(definition))
            with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in old.execute(f"SELECT * FROM {table}"):
                    copy.write_row(row)
        indexes = "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
        for (definition,) in old.execute(indexes):
            connection.execute(definition)
        connection.execute(PUBLISH)

        with closing(open_database(url, tmp_path)) as database:
            database.lead()
            for sql in ("SELECT last_seq FROM counters", "SELECT id FROM actions ORDER BY seq"):
                assert database.read(sql) == old.execute(sql).fetchall()
        assert connection.execute(UNIDENTIFIED_TABLES).fetchall() == []


def test_a_role_needs_only_to_own_a_ready_made_schema(postgres, tmp_path):
    with psycopg.connect(url := postgres.new_database()) as connection:
        connection.execute("CREATE ROLE tenant LOGIN; CREATE SCHEMA actiond AUTHORIZATION tenant")
    with closing(open_database(url.replace("actiond@", "tenant@"), tmp_path)) as database:
        database.lead()
        assert database.read("SELECT count(*) FROM actions") == [(0,)]
