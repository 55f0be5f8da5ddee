import os
from contextlib import closing
from pathlib import Path

import pytest

from actiond.broker.options import BrokerOptions
from actiond.model.errors import SetupError
from actiond.store.sqlite.backup import back_up
from actiond.store.sqlite.database import FILE_NAME, SqliteDatabase

LONGEST_FOLDER = 491


def folder_of_length(base, length):
    while (missing := length - len(os.fsencode(base.resolve()))) > 200:
        base /= "é" * 50
    return base / ("x" * (missing - 1))


def survives_a_backup(data, restored):
    restored.mkdir(parents=True)
    with closing(SqliteDatabase.open(data)) as database:
        database.write("UPDATE counters SET last_seq = 7")
        database.commit()
        back_up(data, restored / FILE_NAME)
    assert (data / FILE_NAME).is_file()
    assert [(file.name, file.stat().st_mode & 0o777) for file in restored.iterdir()] == [
        (FILE_NAME, 0o600)
    ]
    with closing(SqliteDatabase.open(restored.rename("moved"))) as database:
        return database.read("SELECT last_seq FROM counters") == [(7,)]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["my données", "a?mode=memory#b", "100%41%", "file:data"])
def test_any_characters_name_the_folder_that_they_spell(name):
    assert survives_a_backup(Path(name), Path(f"{name} 2"))
    assert sorted(os.listdir()) == sorted([name, "moved"])


def test_the_longest_folder_works_and_its_backup_may_go_deeper_still(tmp_path):
    data, deep = folder_of_length(tmp_path, LONGEST_FOLDER), folder_of_length(tmp_path / "b", 900)
    assert survives_a_backup(data, deep)


def test_a_longer_folder_is_refused_with_the_limit_even_behind_a_link(tmp_path):
    (folder := folder_of_length(tmp_path, LONGEST_FOLDER + 1)).mkdir(parents=True)
    Path("short").symlink_to(folder)
    with pytest.raises(SetupError, match="504 bytes at most"):
        SqliteDatabase.open(Path("short"))


def test_a_folder_whose_name_peers_could_not_be_sent_is_refused():
    with pytest.raises(SetupError, match="is not UTF-8"):
        BrokerOptions(data=Path(os.fsdecode("café".encode("latin-1"))))
