import pytest

from actiond.wire import calls, work
from tests.broker.rig import definition


def warmed(rig, *others, **policy):
    """A pool whose JobActions are known to be quick."""
    pool = rig.pool(definition(**policy), *others)
    for _ in range(30):
        rig.submit()
        pool.workers[0].end(seconds=0.0001)
    return pool


def backlog(rig, count=30):
    return rig.submit_batch(*({"n": n} for n in range(count)))


def test_quick_actions_are_sent_ahead_but_are_not_active(rig):
    worker = warmed(rig).workers[0]
    backlog(rig)
    assert (len(worker.running), len(worker.waiting)) == (1, 16)
    assert (rig.figures().active, rig.figures().waiting) == (1, 29)


def test_slow_actions_are_not_sent_ahead(rig):
    worker = rig.worker()
    backlog(rig)
    for _ in range(20):
        worker.end(seconds=0.01)
        assert not worker.waiting


@pytest.mark.parametrize(
    "policy", [{"limit": 99}, {"limit_per_key": 99}, {"rate": "999/s"}, {"redeliveries": 0}]
)
def test_types_with_a_limit_get_no_reserve(rig, policy):
    worker = warmed(rig, **policy).workers[0]
    backlog(rig)
    assert (len(worker.running), len(worker.waiting)) == (1, 0)


def test_a_reserve_behind_a_long_action_goes_elsewhere_and_runs_once(rig):
    pool = warmed(rig)
    slow = pool.workers[0]
    _, second = backlog(rig, 2)
    other = pool.add_worker()
    rig.pass_time(0.07)
    assert other.ids == [second["@id"]]
    slow.end()
    assert slow.ids == []


def test_a_reserve_stays_put_until_the_supervisor_confirms_its_recall(rig):
    pool = warmed(rig)
    backlog(rig, 2)
    pool.frozen = True
    other = rig.worker()
    rig.pass_time(2)
    assert other.ids == []


def test_a_dead_worker_spends_a_redelivery_only_of_what_it_began(rig):
    pool = warmed(rig)
    begun, reserved = backlog(rig, 2)
    pool.workers[0].die()
    assert rig.get(begun)["error"]["name"] == "WorkerLost"
    assert "error" not in rig.get(reserved)
    assert rig.get(reserved)["execution"]["attempt"] == 0


def test_canceling_a_reserved_action_spares_the_one_ahead(rig):
    pool = warmed(rig)
    ahead, reserved = backlog(rig, 2)
    rig.cancel(reserved, force=True)
    assert (rig.status(ahead), rig.status(reserved)) == ("Active", "Canceled")
    assert not pool.got(work.Kill)


def test_a_reserve_does_not_starve_a_slow_queue_of_the_same_pool(rig):
    worker = warmed(rig, definition("SlowAction")).workers[0]
    backlog(rig, 100)
    slow = rig.submit({"@type": "SlowAction"})
    for _ in range(17):
        worker.end(seconds=0.0001)
    assert worker.ids == [slow["@id"]]


def test_a_pause_takes_the_reserve_back_at_once(rig):
    worker = warmed(rig).workers[0]
    *_, reserved = backlog(rig, 5)
    assert len(worker.waiting) == 4
    rig.call(calls.Pause("JobAction", True))
    assert (rig.waiting_for(reserved), worker.drain()) == ("resume", [0])


def test_a_reserved_action_holds_no_dedup_key(rig):
    worker = warmed(rig).workers[0]
    _, reserved = rig.submit_batch({}, {"dispatch": {"dedupKey": "k"}})
    assert len(worker.waiting) == 1
    assert rig.submit(dedupKey="k")["@id"] != reserved["@id"]


def test_what_a_lost_pool_may_have_begun_counts_an_attempt_but_spends_no_redelivery(rig):
    pool = warmed(rig, redeliveries=1)
    actions = backlog(rig, 3)
    pool.vanish()
    rig.pass_time(11)
    assert [data["execution"]["attempt"] for _, data in rig.events(actions[2])] == [0, 1]
    pool = rig.pool(definition(redeliveries=1))
    pool.workers[0].end()
    pool.workers[0].end()
    assert pool.workers[0].history[-1].attempt == 2
    pool.workers[0].die()
    assert rig.status(actions[2]) == "Potential"
