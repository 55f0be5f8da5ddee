import sqlite3
from contextlib import closing

import pytest

from actiond.model.errors import SetupError
from actiond.store import migrations
from actiond.store.sqlite.database import FILE_NAME, SqliteDatabase
from tests.service.test_serve import refusal


def test_each_commit_is_synced(tmp_path):
    with closing(SqliteDatabase.open(tmp_path)) as database:
        assert database.read("PRAGMA journal_mode") == [("wal",)]
        assert database.read("PRAGMA synchronous") == [(2,)]


def test_one_broker_holds_a_folder_at_a_time(tmp_path):
    with closing(SqliteDatabase.open(tmp_path)), pytest.raises(SetupError, match="another broker"):
        SqliteDatabase.open(tmp_path)
    SqliteDatabase.open(tmp_path).close()


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(SetupError, match="newer actiond"):
        SqliteDatabase.open(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_file_that_is_no_store_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("a shopping list\n" * 100)
    with pytest.raises(SetupError, match=r"store\.sqlite.*not a database"):
        SqliteDatabase.open(tmp_path)


def test_a_migration_applies_whole_or_not_at_all(tmp_path, monkeypatch):
    SqliteDatabase.open(tmp_path).close()
    released, good = migrations.MIGRATIONS, "CREATE TABLE added (n INTEGER);"
    monkeypatch.setattr(migrations, "MIGRATIONS", (*released, good + "DROP TABLE missing;"))
    with pytest.raises(SetupError, match="missing"):
        SqliteDatabase.open(tmp_path)
    monkeypatch.setattr(migrations, "MIGRATIONS", (*released, good))
    for _ in range(2):
        with closing(SqliteDatabase.open(tmp_path)) as database:
            assert database.read("SELECT * FROM added") == []


@pytest.mark.parametrize("place", [0, 4096])  # its header, and the first table's page
def test_a_damaged_store_ends_the_broker_with_its_cause(tmp_path, place):
    SqliteDatabase.open(tmp_path / "data").close()
    with (tmp_path / "data" / FILE_NAME).open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * 4096)
    log = refusal(tmp_path, "broker", "--data", "data", "--bind", "ipc://broker")
    assert "store.sqlite is damaged" in log.splitlines()[-1] and "Traceback" not in log
