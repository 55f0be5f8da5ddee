from actiond.model.timestamps import timestamp
from actiond.wire import work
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


def test_a_retry_is_one_fresh_copy_however_often_it_is_asked_for(rig):
    worker = rig.worker()
    action = rig.submit({"n": 7}, delay=1, expires=timestamp(rig.now + 2), priority=3)
    rig.pass_time(3)
    worker.report(work.Checkpoint, "1")
    assert refusal(rig.retry, action).status == 409
    worker.end("failed")
    copy = rig.retry(action)
    assert (copy["n"], copy["dispatch"]) == (7, {"priority": 3})
    assert copy["execution"]["retryOf"] == action["@id"]
    assert (worker.ids, worker.history[-1].state) == (ids(copy), None)
    assert ids(rig.retry(action)) == ids(copy)
    assert rig.status(action) == "Failed"


def test_a_chain_is_retried_from_its_head(rig):
    worker = rig.worker()
    head = rig.submit({"n": 0})
    tail = rig.submit({"n": 1}, after=ids(head))
    worker.end("failed")
    new_head = rig.retry(head)
    assert rig.retry(tail)["dispatch"]["after"] == ids(new_head)
    assert worker.drain() == [0, 1]
