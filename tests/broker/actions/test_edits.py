from actiond.model.timestamps import timestamp
from tests.broker.harness import ids, refusal


def test_a_patch_merges_and_a_null_removes(harness):
    pool = harness.pool(workers=0)
    harness.submit({"n": 0})
    action = harness.submit({"n": 1}, delay=50, key="k")
    assert harness.patch(action, priority=1, delay=None)["dispatch"] == {"key": "k", "priority": 1}
    assert pool.add_worker().drain() == [1, 0]


def test_a_new_delay_counts_from_now(harness):
    harness.worker()
    action = harness.submit(delay=50)
    harness.jump(20)
    assert harness.patch(action, delay=10)["execution"]["notBefore"] == timestamp(harness.now + 10)


def test_a_new_delay_still_counts_from_its_patch_when_not_before_changes(harness):
    harness.worker()
    action = harness.submit(delay=500)
    harness.jump(100)
    wanted = harness.patch(action, delay=60)["execution"]["notBefore"]
    harness.restart(after=1)
    assert (
        harness.patch(action, notBefore=timestamp(harness.now + 5))["execution"]["notBefore"]
        == wanted
    )


def test_a_delay_of_zero_ends_a_backoff_and_a_running_action_cannot_change(harness):
    worker = harness.worker(retries=1, backoff=500)
    action = harness.submit()
    worker.end("failed")
    assert harness.patch(action, priority=1)["execution"]["waitingFor"] == "retry"
    harness.patch(action, delay=0)
    assert worker.ids == ids(action)
    assert refusal(harness.patch, action, priority=2).status == 409


def test_a_patch_that_would_make_a_cycle_changes_nothing(harness):
    harness.pool(workers=0)
    first = harness.submit()
    third = harness.submit(after=ids(harness.submit(after=ids(first))))
    assert refusal(harness.patch, first, after=ids(third), priority=1).status == 422
    assert harness.get(first) == first
