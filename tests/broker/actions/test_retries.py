from datetime import datetime

import pytest

from tests.broker.harness import ids, refusal


def wait_of(harness, action):
    return (
        datetime.fromisoformat(harness.get(action)["execution"]["notBefore"]).timestamp()
        - harness.now
    )


@pytest.mark.parametrize("retries", [100, 1100])  # 2.0 ** 1024 overflows
def test_the_wait_doubles_up_to_the_most_through_every_retry(sqlite_harness, retries):
    harness = sqlite_harness
    worker = harness.worker(retries=retries, backoff=2, max_backoff=600)
    action, least = harness.submit(), 2
    for _ in range(retries):
        worker.end("failed")
        wait = wait_of(harness, action)
        assert least - 0.01 <= wait <= min(least * 1.25, 600) + 0.01
        harness.jump(wait + 0.01)
        least = min(least * 2, 600)
    worker.end("failed")
    assert (harness.status(action), harness.get(action)["execution"]["attempt"]) == (
        "Failed",
        retries + 1,
    )


def test_actions_that_fail_together_do_not_return_together(harness):
    worker = harness.worker(retries=1, backoff=100)
    actions = harness.submit_batch(*[{}] * 10)
    for _ in actions:
        worker.end("failed")
    assert len({wait_of(harness, action) for action in actions}) > 5


def test_a_retried_action_keeps_its_place(harness):
    worker = harness.worker(retries=1)
    first, second, _ = harness.submit_batch({"n": 0}, {"n": 1}, {"n": 2})
    worker.end("failed")
    assert (harness.waiting_for(first), worker.ids) == ("retry", ids(second))
    harness.pass_time(2)
    assert worker.drain() == [1, 0, 2]


@pytest.mark.parametrize(("outcome", "retries"), [("aborted", None), ("failed", 0)])
def test_an_abort_or_lowered_retries_end_it_at_once(harness, outcome, retries):
    worker = harness.worker(retries=5)
    action = harness.submit(retries=retries)
    worker.end(outcome)
    assert harness.status(action) == "Failed"


@pytest.mark.parametrize("option", ["retries", "timeout"])
def test_an_action_cannot_raise_its_policy(harness, option):
    harness.worker(**{option: 5})
    assert refusal(harness.submit, **{option: 6}).status == 422
