"""What the broker needs of a store, run on SQLite and on PostgreSQL.

The tests of its rules, in tests/broker, run on both too.
"""

from contextlib import closing

import pytest

from actiond.model.errors import SetupError
from actiond.store import migrations
from actiond.store.opening import open_database
from actiond.store.store import Store
from actiond.wire import calls
from tests.broker.harness import Harness


@pytest.fixture
def database(store, tmp_path):
    with closing(open_database(store, tmp_path)) as database:
        database.lead()
        yield database


def names(database):
    return [name for (name,) in database.read("SELECT name FROM schedules ORDER BY name")]


def test_a_transaction_sees_its_own_writes_and_applies_whole_or_not_at_all(database):
    database.write("INSERT INTO schedules VALUES (?, ?)", ("kept", "{}"))
    database.commit()
    database.write_many("INSERT INTO schedules VALUES (?, ?)", [("a", "{}"), ("B", "{}")])
    database.write_many("DELETE FROM schedules WHERE name = ?", [("kept",)])
    assert names(database) == ["B", "a"]
    database.rollback()
    assert names(database) == ["kept"]


def test_a_reader_sees_one_committed_moment(database):
    with closing(database.reader()) as reader:
        database.write("INSERT INTO schedules VALUES (?, ?)", ("new", "{}"))
        assert (names(database), names(reader)) == (["new"], [])
        database.commit()
        assert names(reader) == []
        reader.rollback()
        assert names(reader) == ["new"]


def test_values_come_back_exactly(database):
    row = ("id", "'; --%s?", '\\u0000\\\\"', "é", 2**63 - 1, "", 1_800_000_000.1234567)
    rows = [row, ("other", *row[1:-1], None)]
    database.write_many("INSERT INTO blobs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    assert database.read("SELECT * FROM blobs ORDER BY id") == rows


def test_a_migration_runs_once_and_a_newer_store_is_refused(store, tmp_path, monkeypatch):
    def open_store():
        with closing(open_database(store, tmp_path)) as database:
            database.lead()
            return Store(database).last_seq

    open_store()
    with monkeypatch.context() as patch:
        added = "UPDATE counters SET last_seq = last_seq + 7;"
        patch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, added))
        assert [open_store(), open_store()] == [7, 7]
    with pytest.raises(SetupError, match="newer actiond"):
        open_store()


def test_odd_text_and_long_keys_are_stored_and_found(store, tmp_path):
    odd = "\u0000\ud800é'%"
    document = {"@id": f"urn:{odd}", "agent": odd * 500, "n": 10**30}
    with closing(Harness(tmp_path, store=store)) as harness:
        harness.pool(workers=0)
        action = harness.submit(dict(document), dedupKey=odd, key="k" * 2000, priority=2**63 - 1)
        harness.restart()
        assert harness.submit(dedupKey=odd)["@id"] == action["@id"]
        assert harness.get(action).items() >= document.items()
        assert harness.call(calls.ManageKeys()).keys == []
