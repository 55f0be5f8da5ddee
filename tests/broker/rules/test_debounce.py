import json

import pytest

from actiond.model.errors import Invalid
from tests.broker.harness import refusal


def submit(harness, n, document=None, **dispatch):
    return harness.submit({"n": n, **(document or {})}, dedupKey="k", debounce=10, **dispatch)


def test_it_starts_after_a_quiet_time_with_the_last_input_across_a_restart(harness):
    worker = harness.worker()
    first = submit(harness, 1, {"old": True})
    harness.jump(8)
    second = submit(harness, 2)
    assert (second["@id"], second["n"], second["execution"]["duplicate"]) == (first["@id"], 2, True)
    harness.restart(after=9)
    assert not worker.running
    harness.jump(2)
    assert (worker.ids, "old" in worker.actions[0]) == ([first["@id"]], False)
    assert worker.drain() == [2]


def test_the_last_input_arrives_as_a_plain_submit_would_deliver_it(harness):
    worker = harness.worker()
    value = [10**30, 0.1, "\x00é😀", {"a": None}]
    submit(harness, 1)
    submit(harness, value)
    harness.jump(11)
    assert worker.drain() == [value]


def test_max_delay_counts_from_the_first_submit(harness):
    worker = harness.worker()
    for n in range(3):
        submit(harness, n, maxDelay=20)
        assert not worker.running
        harness.jump(7)
    assert worker.drain() == [2]


def test_resending_a_known_id_changes_neither_input_nor_timer(harness):
    worker = harness.worker()
    for _ in range(2):
        submit(harness, 1, {"@id": "urn:1"})
        submit(harness, 2, {"@id": "urn:2"})
        harness.jump(4)
    submit(harness, 1, {"@id": "urn:1"})
    harness.jump(3)
    assert worker.drain() == [2]


@pytest.mark.parametrize("known", [False, True])
def test_a_batch_makes_one_action_with_its_last_new_input(harness, known):
    worker = harness.worker()
    if known:
        submit(harness, 0)
    dispatch = {"dedupKey": "k", "debounce": 10}
    harness.submit_batch(*({"@id": f"urn:{n}", "n": n, "dispatch": dispatch} for n in (1, 2, 3, 2)))
    harness.jump(11)
    assert worker.drain() == [3]


def test_an_action_that_has_begun_keeps_its_input_even_while_it_waits_for_a_retry(harness):
    worker = harness.worker(retries=1, backoff=2)
    submit(harness, 1)
    harness.jump(11)
    worker.end("failed")
    submit(harness, 2)
    submit(harness, 3)
    harness.jump(11)
    assert worker.drain() == [1, 3]


def test_an_action_that_waits_for_a_worker_waits_for_quiet_again(harness):
    pool = harness.pool(workers=0)
    submit(harness, 1)
    harness.pass_time(11)
    submit(harness, 2)
    worker = pool.add_worker()
    assert not worker.running
    harness.jump(11)
    assert worker.drain() == [2]


def test_new_input_moves_the_action_to_its_new_key(harness):
    worker = harness.worker(key="{customer}", limit_per_key=1, fair=True, concurrency=9)
    harness.submit({"n": 0, "customer": "ada"})
    submit(harness, 1, {"customer": "ada"})
    harness.pass_time(11)
    submit(harness, 2, {"customer": "bob"})
    harness.pass_time(11)
    assert [action["n"] for action in worker.actions] == [0, 2]


def test_owners_do_not_change_each_others_input(harness):
    worker = harness.worker()
    for owner in ("ada", "bob"):
        document = {"n": owner, "dispatch": {"dedupKey": "k", "debounce": 10}}
        harness.submit_batch(document, owner=owner, operator=False)
    harness.jump(11)
    assert worker.drain() == ["ada", "bob"]


def test_a_new_priority_keeps_the_timer(harness):
    worker = harness.worker()
    action = submit(harness, 1)
    harness.patch(action, priority=1)
    assert refusal(harness.patch, action, debounce=1).status == 422
    harness.jump(9)
    assert not worker.running
    harness.jump(2)
    assert worker.drain() == [1]


def test_the_status_event_shows_the_new_time(harness):
    harness.worker()
    first = submit(harness, 1)
    harness.jump(5)
    later = submit(harness, 2)["execution"]["notBefore"]
    assert later > first["execution"]["notBefore"]
    assert later in json.dumps(harness.events(first)[-1])


@pytest.mark.parametrize("dispatch", [{"debounce": 1}, {"dedupKey": "k", "maxDelay": 1}])
def test_an_option_without_the_one_that_it_needs_is_refused(harness, dispatch):
    harness.worker()
    with pytest.raises(Invalid):
        harness.submit(**dispatch)


def test_a_key_that_dispatch_gives_stays_that_of_the_first_submit(harness):
    worker = harness.worker(limit_per_key=1, concurrency=9)
    harness.submit(key="ada")
    action = submit(harness, 1, key="ada")
    assert submit(harness, 2, key="bob")["dispatch"]["key"] == "ada"
    harness.jump(11)
    assert (len(worker.running), harness.waiting_for(action)) == (1, "limit")
