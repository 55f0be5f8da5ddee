from actiond.model.timestamps import timestamp
from tests.broker.rig import ids, refusal


def test_a_patch_merges_and_a_null_removes(rig):
    pool = rig.pool(workers=0)
    rig.submit({"n": 0})
    action = rig.submit({"n": 1}, delay=50, key="k")
    assert rig.patch(action, priority=1, delay=None)["dispatch"] == {"key": "k", "priority": 1}
    assert pool.add_worker().drain() == [1, 0]


def test_a_new_delay_counts_from_now(rig):
    rig.worker()
    action = rig.submit(delay=50)
    rig.jump(20)
    assert rig.patch(action, delay=10)["execution"]["notBefore"] == timestamp(rig.now + 10)


def test_a_new_delay_still_counts_from_its_patch_when_not_before_changes(rig):
    rig.worker()
    action = rig.submit(delay=500)
    rig.jump(100)
    wanted = rig.patch(action, delay=60)["execution"]["notBefore"]
    rig.restart(after=1)
    assert rig.patch(action, notBefore=timestamp(rig.now + 5))["execution"]["notBefore"] == wanted


def test_a_delay_of_zero_ends_a_backoff_and_a_running_action_cannot_change(rig):
    worker = rig.worker(retries=1, backoff=500)
    action = rig.submit()
    worker.end("failed")
    assert rig.patch(action, priority=1)["execution"]["waitingFor"] == "retry"
    rig.patch(action, delay=0)
    assert worker.ids == ids(action)
    assert refusal(rig.patch, action, priority=2).status == 409


def test_a_patch_that_would_make_a_cycle_changes_nothing(rig):
    rig.pool(workers=0)
    first = rig.submit()
    third = rig.submit(after=ids(rig.submit(after=ids(first))))
    assert refusal(rig.patch, first, after=ids(third), priority=1).status == 422
    assert rig.get(first) == first
