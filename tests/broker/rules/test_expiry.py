from actiond.model.timestamps import timestamp
from tests.broker.harness import START, ids

SOON = timestamp(START + 5)


def test_an_action_that_has_not_started_expires_whatever_it_waits_for(harness):
    harness.worker(limit_per_key=1)
    running = harness.submit(key="k", expires=SOON)
    reasons = ({}, {"delay": 60}, {"key": "k"}, {"after": ids(running)})
    waiting = [harness.submit(expires=SOON, **reason) for reason in reasons]
    harness.pass_time(4.9)
    assert harness.stats().failed == 0
    harness.pass_time(0.2)
    assert [harness.error(action) for action in waiting] == ["Expired"] * 4
    assert harness.status(running) == "Active"


def test_an_action_that_has_started_once_is_retried_past_its_expiry(harness):
    worker = harness.worker(retries=1, backoff=10)
    action = harness.submit(expires=SOON)
    worker.end("failed")
    harness.pass_time(13)
    assert worker.ids == ids(action)


def test_none_of_many_that_expire_together_is_started(harness):
    worker = harness.worker()
    harness.submit_batch(*[{"dispatch": {"expires": SOON, "delay": 5}}] * 700)
    harness.jump(6)
    assert (harness.stats().failed, worker.history) == (700, [])
