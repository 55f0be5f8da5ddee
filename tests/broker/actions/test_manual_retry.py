import json

import pytest

from actiond.model.action.ids import new_id
from actiond.model.timestamps import timestamp
from actiond.wire import calls, work
from tests.broker.harness import ids, refusal, shown


def retry(harness, action, fresh=False, **changes):
    call = calls.Retry(action["execution"]["id"], new_id(), json.dumps(changes), fresh)
    return shown(harness.call(call).actions[0])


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


def test_a_retry_is_one_copy_however_often_it_is_asked_for(harness):
    worker = harness.worker()
    action = harness.submit({"n": 7}, delay=1, expires=timestamp(harness.now + 2), priority=3)
    harness.pass_time(3)
    worker.report(work.Checkpoint, "1")
    assert refusal(harness.retry, action).status == 409
    worker.end("failed")
    copy = harness.retry(action)
    assert (copy["n"], copy["dispatch"]) == (7, {"priority": 3})
    assert copy["execution"]["retryOf"] == action["@id"]
    assert (worker.ids, worker.history[-1].state) == (ids(copy), "1")
    assert ids(harness.retry(action)) == ids(copy)
    assert harness.status(action) == "Failed"


def test_a_chain_is_retried_from_its_head(harness):
    worker = harness.worker()
    head = harness.submit({"n": 0})
    tail = harness.submit({"n": 1}, after=ids(head))
    worker.end("failed")
    new_head = harness.retry(head)
    assert harness.retry(tail)["dispatch"]["after"] == ids(new_head)
    assert worker.drain() == [0, 1]


def test_every_attempt_and_retry_has_one_key_until_a_fresh_retry(harness):
    worker = harness.worker(retries=1, backoff=0)
    action = harness.submit()
    for _ in range(3):
        worker.report(work.Checkpoint, '"charged"')
        worker.end("failed")
        worker.end("failed")
        original, action = action, retry(harness, action, fresh=len(worker.history) == 6)
        assert harness.get(original)["execution"]["retriedAs"] == action["@id"]
    *resumed, fresh = worker.history
    assert len(resumed) == 6 and len(set(map(key_of, resumed))) == 1
    assert [assign.state for assign in resumed] == [None] + ['"charged"'] * 5
    assert (key_of(fresh), fresh.state) == (action["execution"]["id"], None)


def test_corrections_are_merged_and_a_second_retry_must_be_the_same(harness):
    worker = harness.worker()
    action = harness.submit({"n": 1, "typo": 2, "to": {"city": "Lyon", "zip": "1"}}, priority=3)
    worker.end("failed")
    assert refusal(retry, harness, action, **{"@id": "urn:mine"}).status == 422
    assert refusal(retry, harness, action, dispatch={"priorty": 1}).status == 422
    changes = {"typo": None, "to": {"zip": "69001"}, "dispatch": {"key": "a"}}
    copy = retry(harness, action, **changes)
    [running] = worker.actions
    assert (running["n"], running["to"]) == (1, {"city": "Lyon", "zip": "69001"})
    assert "typo" not in running and running["dispatch"] == {"priority": 3, "key": "a"}
    assert ids(retry(harness, action, **changes)) == ids(copy)
    for other in ({}, {"n": 2}, changes | {"fresh": True}):
        assert refusal(retry, harness, action, **other).status == 409
    assert len(harness.listed()) == 2


def test_a_resumed_parent_sees_its_children_and_only_the_failed_one_runs_again(harness):
    worker = harness.worker()
    parent = harness.submit({"n": 0})
    fan_out(worker, 1, 2)
    worker.end()
    worker.end("failed")
    failed_child = worker.history[-2]
    worker.end("failed")
    harness.restart()
    copy = retry(harness, parent)
    assert harness.waiting_for(copy) == "actions"
    assert [each["n"] for each in worker.actions] == [2]
    assert key_of(worker.history[-1]) == key_of(failed_child)
    worker.end()
    assert (worker.ids, worker.history[-1].state) == (ids(copy), '"waiting"')
    assert outcomes_seen(worker) == [(1, "Completed"), (2, "Completed")]


def test_a_child_whose_failure_the_parent_acted_on_does_not_run_again(harness):
    worker = harness.worker()
    parent = harness.submit({"n": 0})
    fan_out(worker, 1)
    worker.end("failed")
    worker.report(work.Checkpoint, '"refunded"')
    worker.end("failed")
    assert ids(retry(harness, parent)) == worker.ids
    assert outcomes_seen(worker) == [(1, "Failed")]


def test_a_canceled_tree_resumes_whole_once_it_has_stopped(harness):
    worker = harness.worker()
    root = harness.submit({"n": 0})
    fan_out(worker, 1)
    fan_out(worker, 2, 3)
    harness.cancel(root)
    assert "still stopping" in refusal(retry, harness, root).detail
    worker.end("stopped")
    copy = retry(harness, root)
    assert worker.drain() == [2, 3, 1, 0]
    assert harness.status(copy) == "Completed" and outcomes_seen(worker) == [(1, "Completed")]


def test_a_resumed_action_still_waits_for_the_time_that_it_deferred_to(harness):
    worker = harness.worker()
    action = harness.submit()
    worker.end("deferred", delay=30, state='"cooled off"')
    harness.cancel(action)
    copy = retry(harness, action)
    harness.pass_time(29)
    assert harness.waiting_for(copy) == "time"
    harness.pass_time(2)
    assert worker.ids == ids(copy)


@pytest.mark.parametrize("wrong", [{"@type": "JobActoin"}, {"dispatch": {"dlay": 1}}])
def test_a_refused_next_action_is_retried_only_with_corrections(harness, wrong):
    worker = harness.worker()
    harness.submit()
    worker.end(next_actions=(json.dumps({"@type": "JobAction", "@id": "urn:a", "n": 1} | wrong),))
    [refused] = harness.listed(action="urn:a")
    assert refusal(retry, harness, refused).status == 409
    retry(harness, refused, **{"@type": "JobAction"})
    assert worker.drain() == [1]


def test_a_parent_whose_child_was_deleted_can_only_start_over(harness):
    worker = harness.worker()
    parent = harness.submit({"n": 0})
    fan_out(worker, 1)
    worker.end()
    worker.end("failed")
    harness.delete(harness.listed(action="urn:child:1")[0])
    assert "?fresh=true" in refusal(retry, harness, parent).detail
    assert ids(retry(harness, parent, fresh=True)) == worker.ids
