import json

from actiond.wire import work
from tests.broker.harness import ids


def fan_out(worker, *names, **child):
    children = [{"@type": "JobAction", "@id": name, **child} for name in names]
    worker.end("deferred", next_actions=tuple(map(json.dumps, children)), after=names)


def test_a_parent_holds_no_slot_shows_the_share_done_and_gets_failed_children_too(harness):
    worker = harness.worker(limit=1)
    parent = harness.submit()
    fan_out(worker, "urn:0", "urn:1")
    worker.end("failed")
    harness.restart()
    assert harness.waiting_for(parent) == "actions"
    worker.end()
    assert worker.ids == ids(parent)
    after = [json.loads(text)["actionStatus"] for text in worker.history[-1].after]
    assert after == ["FailedActionStatus", "CompletedActionStatus"]
    shares = [e["progress"]["value"] for kind, e in harness.events(parent) if kind == "progress"]
    assert shares == [0, 50, 100]


def test_canceling_a_parent_cancels_its_children_and_theirs(harness):
    worker = harness.worker()
    parent = harness.submit()
    fan_out(worker, "urn:0", "urn:1")
    fan_out(worker, "urn:grandchild")
    harness.cancel(parent)
    assert (harness.stats().canceled, len(worker.got(work.Stop))) == (3, 1)
    worker.end("stopped")
    assert harness.stats().canceled == 4


def test_an_invalid_child_is_a_failed_one(harness):
    worker = harness.worker()
    harness.submit()
    fan_out(worker, "urn:0", dispatch={"priority": "high"})
    assert json.loads(worker.history[-1].after[0])["error"]["name"] == "InvalidInput"


def test_waiting_for_an_unknown_action_fails_the_parent_and_makes_no_child(harness):
    worker = harness.worker()
    parent = harness.submit()
    worker.end("deferred", next_actions=('{"@type":"JobAction"}',), after=("urn:absent",))
    assert (harness.error(parent), len(harness.listed())) == ("InvalidDefer", 1)


def test_a_child_that_waits_for_its_parent_is_no_deadlock(harness):
    worker = harness.worker()
    parent = harness.submit()
    fan_out(worker, "urn:0", dispatch={"after": ids(parent)})
    assert (harness.error(parent), harness.stats().failed) == ("InvalidDefer", 2)


def test_a_parent_is_not_given_a_childs_traceback(harness):
    worker = harness.worker()
    harness.submit()
    fan_out(worker, "urn:0")
    worker.end("failed", error='{"name":"Oops","description":"it broke","stack":"/srv/secret.py"}')
    [child] = worker.history[-1].after
    assert json.loads(child)["error"] == {"name": "Oops", "description": "it broke"}
    assert harness.listed(status="FailedActionStatus")[0]["error"]["stack"] == "/srv/secret.py"


def test_a_childs_result_reaches_its_parent_unparsed(harness):
    worker = harness.worker()
    harness.submit()
    fan_out(worker, "urn:0")
    worker.end(document='{"@id":"urn:0","result":{"stack":1e999}}')
    assert '"result":{"stack":1e999}' in worker.history[-1].after[0]
