from actiond.model.timestamps import timestamp
from tests.broker.rig import START, ids

SOON = timestamp(START + 5)


def test_an_action_that_has_not_started_expires_whatever_it_waits_for(rig):
    rig.worker(limit_per_key=1)
    running = rig.submit(key="k", expires=SOON)
    reasons = ({}, {"delay": 60}, {"key": "k"}, {"after": ids(running)})
    waiting = [rig.submit(expires=SOON, **reason) for reason in reasons]
    rig.pass_time(4.9)
    assert rig.figures().failed == 0
    rig.pass_time(0.2)
    assert [rig.error(action) for action in waiting] == ["Expired"] * 4
    assert rig.status(running) == "Active"


def test_an_action_that_has_started_once_is_retried_past_its_expiry(rig):
    worker = rig.worker(retries=1, backoff=10)
    action = rig.submit(expires=SOON)
    worker.end("failed")
    rig.pass_time(13)
    assert worker.ids == ids(action)


def test_none_of_many_that_expire_together_is_started(rig):
    worker = rig.worker()
    rig.submit_batch(*[{"dispatch": {"expires": SOON, "delay": 5}}] * 700)
    rig.jump(6)
    assert (rig.figures().failed, worker.history) == (700, [])
