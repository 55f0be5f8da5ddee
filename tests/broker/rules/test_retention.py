import pytest

from actiond.model.files import BLOB_PATH, Blob
from actiond.model.timestamps import timestamp
from actiond.wire import calls
from tests.broker.rig import ids, refusal

BLOB = Blob("a" * 32, "a.txt", "text/plain", 1, "0" * 64)
NAMING_BLOB = {"object": {"@type": "MediaObject", "contentUrl": BLOB_PATH + BLOB.id}}


@pytest.fixture
def rig(make_rig):
    return make_rig(keep=60)


def test_a_finished_action_goes_at_its_time_with_its_events_and_its_id_is_new_again(rig):
    worker = rig.worker()
    action = rig.submit({"@id": "urn:job"})
    rig.pass_time(70)
    worker.end()
    assert rig.get(action)["execution"]["keptUntil"] == timestamp(rig.now + 60)
    rig.restart(after=59)
    assert rig.status(action) == "Completed"
    rig.pass_time(1)
    assert refusal(rig.get, action).status == 404
    assert rig.call(calls.ReadEvents(calls.Filter(), 0)).events == []
    assert rig.status(rig.submit({"@id": "urn:job", "n": 2})) == "Active"


def test_forever_keeps_it(make_rig):
    rig = make_rig(keep=None)
    rig.pool(workers=0)
    action = rig.cancel(rig.submit())
    rig.jump(10**9)
    assert "keptUntil" not in rig.get(action)["execution"]


def test_nothing_goes_while_an_unfinished_action_needs_it(rig):
    worker = rig.worker()
    need = rig.submit()
    dependant = rig.submit(after=ids(need))
    worker.end()
    rig.pass_time(65)
    assert [refusal(rig.delete, each).status for each in (need, dependant)] == [409, 409]
    worker.end()
    rig.pass_time(3)
    assert ids(*rig.listed()) == ids(dependant)


def test_a_file_goes_with_the_last_action_that_names_it(rig):
    rig.pool(workers=0)
    rig.call(calls.AddBlob(BLOB))
    first, second = rig.submit_batch(NAMING_BLOB, NAMING_BLOB)
    rig.cancel(first)
    rig.pass_time(65)
    assert rig.engine.take_removed_blobs() == []
    rig.delete(rig.cancel(second))
    assert (rig.engine.take_removed_blobs(), rig.listed()) == ([BLOB.id], [])


def test_an_unused_upload_goes_after_the_same_time(rig):
    rig.call(calls.AddBlob(BLOB))
    rig.pass_time(59)
    assert rig.engine.take_removed_blobs() == []
    rig.pass_time(1)
    assert rig.engine.take_removed_blobs() == [BLOB.id]


@pytest.mark.parametrize("store", [None])  # PostgreSQL's own vacuum sees to this
def test_the_stores_space_is_used_again(rig):
    rig.pool(workers=0)
    pages = []
    for _ in range(4):
        rig.submit_batch(*[{"dispatch": {"expires": timestamp(rig.now)}}] * 500)
        rig.jump(61)
        pages += rig.database.read("PRAGMA page_count")[0]
    assert rig.listed() == []
    assert pages[-1] < pages[0] * 1.1
