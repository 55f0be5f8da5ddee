"""A store of each released format opens whole. `formats/N.*` never change once N is released."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from actiond.store.sqlite.database import FILE_NAME, SqliteDatabase
from actiond.wire import calls
from tests.broker.harness import Harness, definition

FORMATS = sorted(int(dump.stem) for dump in (Path(__file__).parent / "formats").glob("*.sql"))


def restore(number, folder):
    """Returns what the store showed when it was dumped."""
    dump = Path(__file__).parent / "formats" / f"{number}.sql"
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        connection.executescript(f"{dump.read_text()} PRAGMA user_version = {number};")
    return json.loads(dump.with_suffix(".json").read_text())


def schema_of(folder):
    with closing(SqliteDatabase.open(folder)) as database:
        rows = database.read("SELECT name, type, sql FROM sqlite_master")
        return {
            name: database.read(f"PRAGMA table_info({name})")
            if kind == "table"
            else re.sub(r"\s+", " ", sql or "")
            for name, kind, sql in rows
        }


@pytest.mark.parametrize("number", FORMATS)
def test_its_migrations_lead_to_the_current_schema(number, tmp_path):
    restore(number, tmp_path)
    assert schema_of(tmp_path) == schema_of(tmp_path / "new")


@pytest.mark.parametrize("number", FORMATS)
def test_it_shows_what_it_showed_and_its_work_carries_on(number, tmp_path):
    shown = restore(number, tmp_path)
    with closing(Harness(tmp_path, now=shown["now"], bind="ipc://broker")) as harness:
        assert harness.listed() == shown["actions"]
        assert [list(map(list, harness.events(each))) for each in shown["actions"]] == shown[
            "events"
        ]
        assert json.loads(harness.call(calls.ListSchedules()).text) == shown["schedules"]
        assert [key.name for key in harness.call(calls.ManageKeys()).keys] == ["ada"]
        assert harness.call(calls.GetBlob("a" * 32)).blob.name == "notes.txt"
        assert harness.submit({"@id": "urn:done", "note": "\u0000é"})["execution"]["duplicate"]

        worker = harness.pool(definition(retries=1, limit_per_key=1, rate="100/s")).workers[0]
        for _ in range(90):
            harness.pass_time(1)
            while worker.running:
                worker.end()
        assert '{"page":3}' in [assign.state for assign in worker.history]
        waiting = [a for a in shown["actions"] if "endTime" not in a]
        assert {harness.status(action) for action in waiting} == {"Completed"}
