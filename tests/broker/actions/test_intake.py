import json

import pytest

from actiond.model.action.files import Blob
from actiond.model.errors import RequestError
from actiond.wire import calls
from tests.broker.harness import definition, shown


def test_an_id_sent_again_adds_nothing(harness):
    harness.pool(workers=0)
    first = harness.submit({"@id": "urn:job:1", "n": 1})
    harness.restart()
    again = harness.submit({"n": 1, "@id": "urn:job:1"})
    assert again["execution"]["id"] == first["execution"]["id"]
    assert again["execution"]["duplicate"] is True
    assert harness.stats().waiting == 1


def test_a_generated_id_can_be_sent_back(harness):
    harness.pool(workers=0)
    first = harness.submit({"n": 1})
    assert harness.submit({"@id": first["@id"], "n": 1})["execution"]["duplicate"]


def test_a_request_that_the_gateway_resends_is_no_duplicate(harness):
    harness.pool(workers=0)
    call = calls.Submit([harness.admitted({})])
    harness.call(call)
    harness.restart()
    assert "duplicate" not in shown(harness.call(call).actions[0])["execution"]
    assert harness.stats().waiting == 1


def test_a_batch_with_faults_names_them_all_and_stores_nothing(harness):
    harness.pool(workers=0)
    harness.submit({"@id": "urn:job:1", "n": 1})
    with pytest.raises(RequestError) as refusal:
        harness.submit_batch(
            {"n": 0},
            {"@id": "urn:job:1", "n": 2},
            {"object": {"contentUrl": "/blobs/" + "0" * 32}},
            {"@id": "urn:job:2", "n": 1},
            {"@id": "urn:job:2", "n": 2},
        )
    assert [fault.pointer for fault in refusal.value.faults] == ["/1/@id", "/2", "/4/@id"]
    assert harness.stats().waiting == 1


def test_owners_share_neither_ids_nor_actions_nor_files(harness):
    harness.pool(workers=0)
    ada, bob = ({"owner": name, "operator": False} for name in ("ada", "bob"))
    blob = Blob("a" * 32, "notes.txt", "text/plain", 1, "0" * 64)
    harness.call(calls.AddBlob(blob), **ada)
    document = {"@id": "urn:job:1", "object": blob.media_object()}
    [hers] = harness.submit_batch(document, **ada)
    [his] = harness.submit_batch({"@id": "urn:job:1"}, **bob)
    assert hers["execution"]["id"] != his["execution"]["id"]
    for call in (calls.Get(hers["execution"]["id"]), calls.GetBlob(blob.id)):
        with pytest.raises(RequestError) as refusal:
            harness.call(call, **bob)
        assert refusal.value.status == 404
    with pytest.raises(RequestError, match="no file is stored"):
        harness.submit_batch({"object": blob.media_object()}, **bob)


def test_next_actions_are_stored_with_the_completion_and_linked(harness):
    worker = harness.pool(definition(), definition("MailAction")).workers[0]
    parent = harness.submit({"agent": "https://example.com/ada"})
    good = {"@id": "urn:next:1", "@type": "MailAction"}
    bad = {"@id": "urn:next:2", "@type": "MaleAction", "to": "bob"}
    worker.end(next_actions=(json.dumps(good), json.dumps(bad)))
    assert harness.get(parent)["execution"]["next"] == ["urn:next:1", "urn:next:2"]
    refused, queued = harness.listed(parent=parent["@id"])
    assert queued["agent"] == "https://example.com/ada"
    assert queued["execution"]["parent"] == parent["@id"]
    assert worker.ids == ["urn:next:1"]
    assert (refused["actionStatus"], refused["to"]) == ("FailedActionStatus", "bob")
    assert "MaleAction" in refused["error"]["description"]


def test_next_actions_of_a_failed_attempt_are_discarded(harness):
    worker = harness.worker()
    harness.submit()
    worker.end("failed", next_actions=('{"@id": "urn:next:1", "@type": "JobAction"}',))
    assert len(harness.listed()) == 1
