"""What a blob store must do. The folder and the bucket both run it."""

import hashlib
import random
import time
from contextlib import closing

import pytest

from actiond.blobs import open_blobs
from actiond.blobs.bucket import PART_SIZE
from actiond.blobs.store import MARKER
from actiond.broker.io import blob_cleaner
from actiond.broker.io.blob_marker import STORE_ID, claim_blobs
from actiond.model.action.files import Blob
from actiond.store.opening import open_database
from actiond.store.tables.files import FileTable
from actiond.store.tables.settings import SettingTable


@pytest.fixture(params=["folder", "bucket"])
def place(request, tmp_path, use_env):
    """A store, and a function that lists all that it holds."""
    if request.param == "folder":
        root = tmp_path / "blobs"
        store = open_blobs(str(root))

        def held():
            return [str(path.relative_to(root)) for path in root.glob("*/*")]
    else:
        s3 = request.getfixturevalue("s3")
        use_env(s3.env)
        store = open_blobs(f"{s3.url}/{tmp_path.name}/")

        def held():
            prefix = f"files/{tmp_path.name}/"
            keys = [key.removeprefix(prefix) for key in s3.objects() if key.startswith(prefix)]
            return [key for key in keys if key != MARKER] + s3.unfinished_uploads()

    store.prepare()
    return store, held


def add(store):
    writer = store.create()
    writer.write(b"text")
    return writer.finish("a.txt", "text/plain").id


@pytest.mark.parametrize("size", [0, 5, PART_SIZE, 2 * PART_SIZE + 1])
def test_a_file_comes_back_as_it_went_in(place, tmp_path, size):
    store, held = place
    content = random.Random(size).randbytes(size)
    (tmp_path / "in").write_bytes(content)
    blob = store.add(tmp_path / "in", "a.bin", "application/x-a")
    store.copy_to(blob.id, tmp_path / "out")
    assert blob.sha256 == hashlib.sha256(content).hexdigest()
    assert blob.media_object()["contentSize"] == size
    assert (tmp_path / "out").read_bytes() == content
    assert held() == [f"{blob.id[:2]}/{blob.id}"]


@pytest.mark.parametrize("mebibytes", [1, 12])
def test_a_discarded_file_leaves_nothing(place, mebibytes):
    store, held = place
    writer = store.create()
    for _ in range(mebibytes):
        writer.write(bytes(2**20))
    assert held() or writer.size <= PART_SIZE
    writer.discard()
    writer.discard()
    assert held() == []


def test_removing_takes_one_file_and_can_be_repeated(place):
    store, held = place
    gone, kept = add(store), add(store)
    store.remove(gone)
    store.remove(gone)
    assert held() == [f"{kept[:2]}/{kept}"]


@pytest.mark.parametrize("blob_id", ["a" * 32, "../other", ""])
def test_an_unknown_id_is_not_found(place, tmp_path, blob_id):
    with pytest.raises(FileNotFoundError):
        place[0].copy_to(blob_id, tmp_path / "out")


def test_files_are_listed_by_age_and_prefix(place):
    store, _ = place
    blob_id = add(store)
    prefix, other = blob_id[:2], "00" if blob_id[:2] != "00" else "01"
    assert list(store.written_before(time.time() + 60, prefix)) == [blob_id]
    assert list(store.written_before(time.time() - 60, prefix)) == []
    assert list(store.written_before(time.time() + 60, other)) == []


def test_the_sweep_takes_only_old_files_that_nothing_records(place, tmp_path, monkeypatch):
    store, held = place
    with closing(open_database(None, tmp_path / "data")) as database:
        SettingTable(database).random(STORE_ID)
        database.commit()
        claim_blobs(store, database)
        orphan, known = add(store), add(store)
        FileTable(database).add(Blob(known, "a.txt", "text/plain", 4, ""), "", time.time())
        database.commit()
        with closing(blob_cleaner.BlobCleaner(store, database.reader())) as sweeper:
            sweeper.sweep(orphan[:2])
            assert len(held()) == 2
            monkeypatch.setattr(blob_cleaner, "_ORPHAN_SECONDS", -60)
            sweeper.sweep(orphan[:2])
            sweeper.sweep(known[:2])
    assert held() == [f"{known[:2]}/{known}"]
