import json

import pytest

from actiond.model.ids import new_id
from actiond.model.timestamps import timestamp
from actiond.wire import calls, work
from tests.broker.rig import ids, refusal, shown


def retry(rig, action, fresh=False, **changes):
    call = calls.Retry(action["execution"]["id"], new_id(), json.dumps(changes), fresh)
    return shown(rig.call(call).actions[0])


def key_of(assign):
    return assign.idempotency_key or json.loads(assign.action)["execution"]["id"]


def fan_out(worker, *numbers):
    """End the running attempt with a `Defer` that waits for new children."""
    children = [{"@type": "JobAction", "@id": f"urn:child:{n}", "n": n} for n in numbers]
    texts = tuple(map(json.dumps, children))
    worker.end("deferred", next_actions=texts, after=tuple(ids(*children)), state='"waiting"')


def outcomes_seen(worker):
    after = map(json.loads, worker.history[-1].after)
    return [(each["n"], each["actionStatus"].removesuffix("ActionStatus")) for each in after]


def test_a_retry_is_one_copy_however_often_it_is_asked_for(rig):
    worker = rig.worker()
    action = rig.submit({"n": 7}, delay=1, expires=timestamp(rig.now + 2), priority=3)
    rig.pass_time(3)
    worker.report(work.Checkpoint, "1")
    assert refusal(rig.retry, action).status == 409
    worker.end("failed")
    copy = rig.retry(action)
    assert (copy["n"], copy["dispatch"]) == (7, {"priority": 3})
    assert copy["execution"]["retryOf"] == action["@id"]
    assert (worker.ids, worker.history[-1].state) == (ids(copy), "1")
    assert ids(rig.retry(action)) == ids(copy)
    assert rig.status(action) == "Failed"


def test_a_chain_is_retried_from_its_head(rig):
    worker = rig.worker()
    head = rig.submit({"n": 0})
    tail = rig.submit({"n": 1}, after=ids(head))
    worker.end("failed")
    new_head = rig.retry(head)
    assert rig.retry(tail)["dispatch"]["after"] == ids(new_head)
    assert worker.drain() == [0, 1]


def test_every_attempt_and_retry_has_one_key_until_a_fresh_retry(rig):
    worker = rig.worker(retries=1, backoff=0)
    action = rig.submit()
    for _ in range(3):
        worker.report(work.Checkpoint, '"charged"')
        worker.end("failed")
        worker.end("failed")
        original, action = action, retry(rig, action, fresh=len(worker.history) == 6)
        assert rig.get(original)["execution"]["retriedAs"] == action["@id"]
    *resumed, fresh = worker.history
    assert len(resumed) == 6 and len(set(map(key_of, resumed))) == 1
    assert [assign.state for assign in resumed] == [None] + ['"charged"'] * 5
    assert (key_of(fresh), fresh.state) == (action["execution"]["id"], None)


def test_corrections_are_merged_and_a_second_retry_must_be_the_same(rig):
    worker = rig.worker()
    action = rig.submit({"n": 1, "typo": 2, "to": {"city": "Lyon", "zip": "1"}}, priority=3)
    worker.end("failed")
    assert refusal(retry, rig, action, **{"@id": "urn:mine"}).status == 422
    assert refusal(retry, rig, action, dispatch={"priorty": 1}).status == 422
    changes = {"typo": None, "to": {"zip": "69001"}, "dispatch": {"key": "a"}}
    copy = retry(rig, action, **changes)
    [running] = worker.actions
    assert (running["n"], running["to"]) == (1, {"city": "Lyon", "zip": "69001"})
    assert "typo" not in running and running["dispatch"] == {"priority": 3, "key": "a"}
    assert ids(retry(rig, action, **changes)) == ids(copy)
    for other in ({}, {"n": 2}, changes | {"fresh": True}):
        assert refusal(retry, rig, action, **other).status == 409
    assert len(rig.listed()) == 2


def test_a_resumed_parent_sees_its_children_and_only_the_failed_one_runs_again(rig):
    worker = rig.worker()
    parent = rig.submit({"n": 0})
    fan_out(worker, 1, 2)
    worker.end()
    worker.end("failed")
    failed_child = worker.history[-2]
    worker.end("failed")
    rig.restart()
    copy = retry(rig, parent)
    assert rig.waiting_for(copy) == "actions"
    assert [each["n"] for each in worker.actions] == [2]
    assert key_of(worker.history[-1]) == key_of(failed_child)
    worker.end()
    assert (worker.ids, worker.history[-1].state) == (ids(copy), '"waiting"')
    assert outcomes_seen(worker) == [(1, "Completed"), (2, "Completed")]


def test_a_child_whose_failure_the_parent_acted_on_does_not_run_again(rig):
    worker = rig.worker()
    parent = rig.submit({"n": 0})
    fan_out(worker, 1)
    worker.end("failed")
    worker.report(work.Checkpoint, '"refunded"')
    worker.end("failed")
    assert ids(retry(rig, parent)) == worker.ids
    assert outcomes_seen(worker) == [(1, "Failed")]


def test_a_canceled_tree_resumes_whole_once_it_has_stopped(rig):
    worker = rig.worker()
    root = rig.submit({"n": 0})
    fan_out(worker, 1)
    fan_out(worker, 2, 3)
    rig.cancel(root)
    assert "still stopping" in refusal(retry, rig, root).detail
    worker.end("stopped")
    copy = retry(rig, root)
    assert worker.drain() == [2, 3, 1, 0]
    assert rig.status(copy) == "Completed" and outcomes_seen(worker) == [(1, "Completed")]


def test_a_resumed_action_still_waits_for_the_time_that_it_deferred_to(rig):
    worker = rig.worker()
    action = rig.submit()
    worker.end("deferred", delay=30, state='"cooled off"')
    rig.cancel(action)
    copy = retry(rig, action)
    rig.pass_time(29)
    assert rig.waiting_for(copy) == "time"
    rig.pass_time(2)
    assert worker.ids == ids(copy)


@pytest.mark.parametrize("wrong", [{"@type": "JobActoin"}, {"dispatch": {"dlay": 1}}])
def test_a_refused_next_action_is_retried_only_with_corrections(rig, wrong):
    worker = rig.worker()
    rig.submit()
    worker.end(next_actions=(json.dumps({"@type": "JobAction", "@id": "urn:a", "n": 1} | wrong),))
    [refused] = rig.listed(action="urn:a")
    assert refusal(retry, rig, refused).status == 409
    retry(rig, refused, **{"@type": "JobAction"})
    assert worker.drain() == [1]


def test_a_parent_whose_child_was_deleted_can_only_start_over(rig):
    worker = rig.worker()
    parent = rig.submit({"n": 0})
    fan_out(worker, 1)
    worker.end()
    worker.end("failed")
    rig.delete(rig.listed(action="urn:child:1")[0])
    assert "?fresh=true" in refusal(retry, rig, parent).detail
    assert ids(retry(rig, parent, fresh=True)) == worker.ids
