"""A folder or bucket belongs to one store, and no other store's sweep removes its files."""

import math
import shutil
import time
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from actiond.blobs import open_blobs
from actiond.broker.io import blob_cleaner
from actiond.broker.options import BrokerOptions
from actiond.broker.server import BrokerServer
from actiond.model.errors import SetupError
from actiond.store.copying import copy_store
from actiond.store.opening import open_database
from actiond.store.sqlite.backup import back_up
from actiond.store.tables.files import FileTable
from tests.service.test_serve import TASKS, refusal
from tests.support.postgres import needs_postgres


@pytest.fixture(params=["folder", "bucket"])
def blobs(request, tmp_path, use_env, monkeypatch):
    monkeypatch.setattr(blob_cleaner, "_ORPHAN_SECONDS", -60)
    location = str(tmp_path / "files")
    if request.param == "bucket":
        s3 = request.getfixturevalue("s3")
        use_env(s3.env)
        location = f"{s3.url}/{tmp_path.name}"
    blobs = open_blobs(location)
    blobs.prepare()
    return blobs


def start_and_stop(data, blobs):
    server = BrokerServer(BrokerOptions("tcp://127.0.0.1:*", data, blobs=blobs.location))
    server.stop()
    server.run()


def add_file(blobs, recorded_in=None):
    writer = blobs.create()
    writer.write(b"text")
    blob = writer.finish("a.txt", "text/plain")
    if recorded_in:
        with closing(open_database(None, recorded_in)) as database:
            FileTable(database).add(blob, "", time.time())
            database.write("UPDATE counters SET last_event = last_event + 1")
            database.commit()
    return blob.id


def left_by_sweep(data, blobs):
    with (
        closing(open_database(None, data)) as database,
        closing(blob_cleaner.BlobCleaner(blobs, database.reader())) as sweeper,
    ):
        for blob_id in list(blobs.written_before(math.inf, "")):
            sweeper.sweep(blob_id[:2])
    return set(blobs.written_before(math.inf, ""))


def test_another_store_can_neither_start_nor_sweep(blobs, tmp_path):
    start_and_stop(tmp_path / "own", blobs)
    kept = add_file(blobs, tmp_path / "own")
    with pytest.raises(SetupError, match=r"belong to another store.*its own --blobs"):
        start_and_stop(tmp_path / "other", blobs)
    with pytest.raises(SetupError):
        left_by_sweep(tmp_path / "other", blobs)
    start_and_stop(tmp_path / "own", blobs)
    assert left_by_sweep(tmp_path / "own", blobs) == {kept}


def test_the_sweep_logs_what_it_removes(blobs, tmp_path):
    start_and_stop(tmp_path / "own", blobs)
    orphan = add_file(blobs)
    with capture_logs() as logs:
        assert left_by_sweep(tmp_path / "own", blobs) == set()
    assert [entry["file"] for entry in logs] == [orphan]


def test_unmarked_files_are_adopted_only_by_a_store_that_knows_them(blobs, tmp_path):
    known, unknown = add_file(blobs, tmp_path / "own"), add_file(blobs)
    with pytest.raises(SetupError, match="knows none of the files"):
        start_and_stop(tmp_path / "other", blobs)
    start_and_stop(tmp_path / "own", blobs)
    assert left_by_sweep(tmp_path / "own", blobs) == {known, unknown}


def test_an_older_backup_starts_and_spares_the_files_that_came_after_it(blobs, tmp_path):
    own, restored = tmp_path / "own", tmp_path / "restored"
    start_and_stop(own, blobs)
    restored.mkdir()
    back_up(own, restored / "store.sqlite")
    later = add_file(blobs, own)
    start_and_stop(own, blobs)
    start_and_stop(restored, blobs)
    assert left_by_sweep(restored, blobs) == {later}
    start_and_stop(own, blobs)


@needs_postgres
def test_an_empty_postgres_store_is_refused_until_the_store_is_copied(serve, tmp_path, postgres):
    service = serve(TASKS)
    media = service.http.post("/blobs", content=b"text").json()
    service.stop()
    url = postgres.new_database()
    assert "belong to another store" in refusal(
        tmp_path, "serve", TASKS, "--port", 0, "--store", url
    )
    copy_store(tmp_path / ".actiond", url)
    shutil.move(tmp_path / ".actiond" / "blobs", tmp_path / "moved")
    http = serve(TASKS, "--store", url, "--blobs", "moved").http
    assert http.get(media["contentUrl"]).content == b"text"
