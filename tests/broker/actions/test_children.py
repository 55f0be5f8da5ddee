import json

from structlog.testing import capture_logs

from actiond.model.action.files import Blob
from actiond.wire import calls, work
from tests.broker.harness import ids, refusal


def job(iri, **properties):
    return json.dumps({"@type": "JobAction", "@id": iri, **properties})


def test_a_misspelt_type_is_logged_and_counts_against_no_queue(harness):
    worker = harness.worker()
    parent = harness.submit()
    with capture_logs() as logs:
        worker.end(next_actions=(job("urn:next", **{"@type": "JobActoin"}),))
    [line] = logs
    assert line["parent"] == parent["execution"]["id"]
    assert "did you mean 'JobAction'?" in line["reason"]
    [refused] = harness.listed(type="JobActoin")
    assert harness.error(refused) == "InvalidInput"
    assert (harness.stats().completed, harness.stats().failed) == (1, 0)


def test_an_id_that_has_other_content_never_stands_for_the_old_action(harness):
    worker = harness.worker()
    harness.submit({"@id": "urn:invoice", "n": 1})
    worker.end()
    parent = harness.submit()
    sibling = job("urn:mail", dispatch={"after": ["urn:invoice"]})
    worker.end("deferred", next_actions=(job("urn:invoice", n=2), sibling), after=("urn:invoice",))
    for _ in range(2):  # A later attempt may name the id again, from its saved state.
        assert worker.ids == ids(parent)
        [seen] = map(json.loads, worker.history[-1].after)
        assert (seen["n"], seen["error"]["name"]) == (2, "InvalidInput")
        worker.end("deferred", after=("urn:invoice",))
    assert harness.error(harness.listed(action="urn:mail")[0]) == "DependencyFailed"


def test_a_childs_file_is_kept_while_its_parents_state_names_it(make_harness):
    harness = make_harness(keep=2)
    worker, blob = harness.worker(), Blob("a" * 32, "part.txt", "text/plain", 1, "b" * 64)
    parent = harness.submit()
    worker.end("deferred", next_actions=(job("urn:one"),), after=("urn:one",))
    worker.report(work.Saved, blob)
    worker.end()
    state = json.dumps({"part": blob.media_object()})
    later = job("urn:two", dispatch={"delay": 20})
    worker.end("deferred", next_actions=(later,), after=("urn:two",), state=state)
    harness.pass_time(10)
    assert not harness.listed(action="urn:one")
    assert harness.call(calls.GetBlob(blob.id)).blob == blob
    harness.cancel(parent)
    harness.pass_time(10)
    assert refusal(harness.call, calls.GetBlob(blob.id)).status == 404
