import json

import pytest

from actiond.model.timestamps import timestamp
from actiond.wire import calls, work
from tests.broker.harness import definition, ids


def is_held(harness):
    return harness.submit(dedupKey="k")["execution"].get("duplicate", False)


@pytest.mark.parametrize("delay", [0, 60])
def test_a_duplicate_adds_nothing_and_its_id_becomes_an_alias(harness, delay):
    harness.pool(workers=0)
    first = harness.submit({"n": 1}, dedupKey="k", delay=delay)
    harness.restart()
    again = harness.submit({"@id": "urn:twin", "n": 2}, dedupKey="k")
    assert (again["@id"], again["n"], again["execution"]["duplicate"]) == (first["@id"], 1, True)
    assert harness.call(calls.Get("urn:twin")).actions[0].id == first["execution"]["id"]
    assert len(harness.listed()) == 1


def test_a_batch_is_deduplicated_within_itself_and_may_wait_for_an_alias(harness):
    worker, keyed = harness.worker(), {"dispatch": {"dedupKey": "k"}}
    after = {"n": 2, "dispatch": {"after": ["urn:twin"]}}
    harness.submit_batch(after, keyed | {"n": 0}, keyed | {"n": 1, "@id": "urn:twin"})
    assert worker.drain() == [0, 2]


def test_each_queue_and_each_owner_has_its_own_keys(harness):
    harness.pool(definition(), definition("OtherAction"), workers=0)
    harness.submit({"@type": "OtherAction"}, dedupKey="k")
    harness.submit_batch({"dispatch": {"dedupKey": "k"}}, owner="ada", operator=False)
    assert not is_held(harness)


@pytest.mark.parametrize(
    ("outcome", "named", "held"),
    [
        ("completed", {}, False),
        ("failed", {}, True),
        ("deferred", {"delay": 60}, True),
        ("deferred", {"delay": 60, "state": "1"}, False),
        (
            "deferred",
            {
                "after": ("urn:c",),
                "next_actions": (json.dumps({"@type": "JobAction", "@id": "urn:c"}),),
            },
            False,
        ),
    ],
)
def test_only_an_action_that_waits_untouched_holds_its_key(harness, outcome, named, held):
    worker = harness.worker(retries=1)
    harness.submit(dedupKey="k")
    worker.end(outcome, **named)
    assert is_held(harness) == held


def test_a_retry_with_a_checkpoint_holds_no_key(harness):
    worker = harness.worker(retries=1)
    harness.submit(dedupKey="k")
    worker.report(work.Checkpoint, "1")
    worker.end("failed")
    assert not is_held(harness)


def test_an_action_that_is_about_to_be_failed_as_expired_swallows_no_submit(harness):
    harness.pool(workers=0)
    harness.submit(dedupKey="k", expires=timestamp(harness.now + 5))
    harness.now += 5
    assert not is_held(harness)


def test_no_retry_redelivery_or_copy_is_dropped_because_another_took_its_key(harness):
    pool = harness.pool(definition(retries=1, backoff=0))
    first = harness.submit({"n": 0}, dedupKey="k")
    harness.submit({"n": 1}, dedupKey="k")
    pool.workers[0].end("failed")
    pool.workers[0].die()
    worker = pool.add_worker()
    assert worker.ids == ids(first)
    worker.end("failed")
    harness.submit({"n": 2}, dedupKey="k")
    harness.retry(first)
    assert worker.drain() == [1, 2, 0]
