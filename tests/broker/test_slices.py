"""Each kind of sliced job, with the broker restarted after every one of its turns."""

import json

import pytest

from actiond.broker.engine import Engine
from actiond.wire import calls, work
from tests.broker.harness import definition, make_slices_tiny, refusal

CHILDREN = [f"urn:child:{n}" for n in range(6)]


@pytest.fixture
def sliced(monkeypatch, make_harness):
    make_slices_tiny(monkeypatch)
    harness = make_harness()
    harness.waits_for_slices = False
    harness.pool(definition("ChildAction"), workers=0)
    return harness


def jobs(harness):
    return {kind for (kind,) in harness.database.read("SELECT kind FROM sliced_jobs")}


def restart_through(harness, kind):
    """Each new broker takes one turn, until no job is left."""
    assert kind in jobs(harness)
    for _ in range(200):
        harness.database.close()
        harness.database = harness.open_database()
        harness.engine = Engine(harness.database, harness.options, harness.now)
        harness.engine.turn([], harness.now)
        if not jobs(harness):
            break
    assert not jobs(harness)
    assert not harness.database.read("SELECT * FROM staged")
    harness.restart()


def texts(names):
    return tuple(json.dumps({"@type": "ChildAction", "@id": name}) for name in names)


def defer_to_children(harness, after=CHILDREN):
    worker, parent = harness.worker(), harness.submit()
    worker.report(work.Staged, texts(CHILDREN[:4]), tuple(after[:2]))
    worker.end("deferred", next_actions=texts(CHILDREN[4:]), after=tuple(after[2:]))
    return worker, parent


def statuses(harness):
    children = harness.listed(type="ChildAction")
    return sorted(child["actionStatus"].removesuffix("ActionStatus") for child in children)


def test_children_are_queued_once_and_their_parent_gets_them_in_order(sliced):
    worker, parent = defer_to_children(sliced)
    assert sliced.status(parent) == "Active"
    restart_through(sliced, "finish")
    assert statuses(sliced) == ["Potential"] * 6
    assert not worker.running
    sliced.waits_for_slices = True
    sliced.pool(definition("ChildAction")).workers[0].drain()
    assert [json.loads(each)["@id"] for each in worker.history[-1].after] == CHILDREN


def test_an_unknown_id_late_in_after_queues_no_child(sliced):
    _, parent = defer_to_children(sliced, [*CHILDREN * 8, "urn:unknown"])
    restart_through(sliced, "finish")
    assert sliced.error(parent) == "InvalidDefer"
    assert statuses(sliced) == []


def test_the_staged_children_of_a_failed_attempt_are_discarded(sliced):
    worker, parent = sliced.worker(retries=0), sliced.submit()
    worker.report(work.Staged, texts(f"urn:child:{n}" for n in range(80)))
    worker.end("failed")
    restart_through(sliced, "discard")
    assert (sliced.status(parent), statuses(sliced)) == ("Failed", [])


@pytest.mark.parametrize(("outcome", "status"), [("completed", "Potential"), ("aborted", "Failed")])
def test_every_dependant_learns_how_its_need_ended(sliced, outcome, status):
    worker, need = sliced.worker(), sliced.submit()
    sliced.submit_batch(*[{"@type": "ChildAction", "dispatch": {"after": [need["@id"]]}}] * 6)
    worker.end(outcome)
    restart_through(sliced, "notify")
    assert statuses(sliced) == [status] * 6
    assert not sliced.database.read("SELECT seq FROM actions WHERE phase = 'blocked'")


def test_a_cancel_while_children_are_queued_cancels_them_all(sliced):
    _, parent = defer_to_children(sliced)
    sliced.cancel(parent)
    restart_through(sliced, "finish")
    assert (sliced.status(parent), statuses(sliced)) == ("Canceled", ["Canceled"] * 6)


def test_no_child_starts_while_its_siblings_are_being_canceled(sliced):
    _, parent = defer_to_children(sliced)
    restart_through(sliced, "finish")
    sliced.call(calls.Pause("ChildAction", True))
    idle = sliced.pool(definition("ChildAction")).workers[0]
    sliced.cancel(parent)
    sliced.call(calls.Pause("ChildAction", False))
    assert refusal(sliced.delete, parent).status == 409
    restart_through(sliced, "cancel_children")
    assert (statuses(sliced), idle.history) == (["Canceled"] * 6, [])


def test_a_retry_runs_each_canceled_child_again_once(sliced):
    worker, parent = defer_to_children(sliced)
    restart_through(sliced, "finish")
    sliced.cancel(parent)
    restart_through(sliced, "cancel_children")
    copy = sliced.retry(parent)
    assert refusal(sliced.delete, parent).status == 409
    restart_through(sliced, "resume")
    assert statuses(sliced) == ["Canceled"] * 6 + ["Potential"] * 6
    sliced.waits_for_slices = True
    sliced.pool(definition("ChildAction")).workers[0].drain()
    assert (worker.ids, len(worker.history[-1].after)) == ([copy["@id"]], 6)


def test_a_child_cannot_be_deleted_before_its_parent_is_linked_to_it(sliced):
    _, parent = defer_to_children(sliced)
    while not (children := sliced.listed(type="ChildAction")):
        pass  # Each call takes a turn.
    sliced.cancel(children[0])
    assert refusal(sliced.delete, children[0]).status == 409
    restart_through(sliced, "finish")
    assert sliced.status(parent) == "Potential"


def test_a_child_cannot_be_deleted_before_a_retry_of_its_parent_reaches_it(sliced):
    _, parent = defer_to_children(sliced)
    restart_through(sliced, "finish")
    sliced.cancel(parent)
    restart_through(sliced, "cancel_children")
    [child] = [each for each in sliced.listed() if each["@id"] == CHILDREN[4]]
    sliced.retry(parent)
    assert refusal(sliced.delete, child).status == 409
    restart_through(sliced, "resume")
    assert statuses(sliced) == ["Canceled"] * 6 + ["Potential"] * 6
