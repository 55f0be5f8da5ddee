"""Rates for a key, groups, and holding a queue."""

import pytest

from tests.broker.harness import definition

OTHER = {"@type": "OtherAction"}


def of_key(key, count):
    return [{"n": key, "dispatch": {"key": key}}] * count


def test_each_key_has_its_own_rate_across_a_restart(harness):
    worker = harness.worker(rate_per_key="2/m")
    *_, last = harness.submit_batch(*of_key("a", 5))
    harness.submit_batch(*of_key("b", 3), {}, {}, {})
    assert worker.drain() == [*"aabb", None, None, None]
    harness.restart(after=30)
    assert (worker.drain(), harness.waiting_for(last)) == ([], "limit")
    harness.jump(31)
    assert worker.drain() == [*"aab"]
    harness.jump(61)
    assert worker.drain() == ["a"]


def test_owners_do_not_share_the_rate_of_a_key(harness):
    worker = harness.worker(rate_per_key="1/m")
    for owner in ("ada", "bob"):
        harness.submit_batch(*of_key("a", 2), owner=owner, operator=False)
    assert worker.drain() == ["a", "a"]


def test_a_key_obeys_both_its_limit_and_its_rate(harness):
    worker = harness.worker(rate_per_key="2/m", limit_per_key=1, concurrency=9)
    harness.submit_batch(*of_key("a", 4))
    assert len(worker.running) == 1
    assert worker.drain() == ["a", "a"]
    harness.jump(61)
    assert len(worker.running) == 1


@pytest.mark.parametrize(("policy", "started"), [({}, 3), ({"rate_per_key": "1/s"}, 1)])
def test_waiting_actions_follow_a_new_rate_for_their_key(harness, policy, started):
    old = harness.worker(rate_per_key="1/h")
    harness.submit_batch(*of_key("a", 4))
    old.drain()
    old.pool.vanish()
    harness.pass_time(15)
    pool = harness.pool(definition(**policy), workers=0)
    harness.pass_time(3)
    assert len(pool.add_worker().drain()) == started


@pytest.mark.parametrize("step", [-3600, 3600])
@pytest.mark.parametrize("policy", [{"rate_per_key": "1/m"}, {"group": "api", "rate": "1/m"}])
def test_a_step_of_the_clock_does_not_change_a_rate(harness, policy, step):
    worker = harness.worker(**policy)
    harness.submit_batch(*of_key("a", 3))
    worker.drain()
    harness.step_clock(step)
    harness.jump(59)
    assert not worker.running
    harness.jump(2)
    assert worker.drain() == ["a"]


def test_a_group_shares_its_lowest_limit_and_its_types_take_turns(harness):
    one = harness.worker(group="api", limit=1, concurrency=9)
    other = harness.pool(definition("OtherAction", group="api", limit=5, concurrency=9)).workers[0]
    harness.submit_batch({}, {})
    waiting, _ = harness.submit_batch(OTHER, OTHER)
    assert (len(one.running), len(other.running), harness.waiting_for(waiting)) == (1, 0, "limit")
    one.end()
    assert (len(one.running), len(other.running)) == (0, 1)
    other.end()
    harness.restart()
    assert (len(one.running), len(other.running)) == (1, 0)


def test_a_group_shares_a_rate_that_one_type_states_across_a_restart(harness):
    types = definition(group="api", rate="3/m"), definition("OtherAction", group="api")
    worker = harness.pool(*types).workers[0]
    harness.submit_batch(*[{}, OTHER] * 4)
    assert len(worker.drain()) == 3
    harness.restart(after=30)
    assert not worker.running
    harness.jump(31)
    assert len(worker.drain()) == 3


@pytest.mark.parametrize("upset", ["restart", -3600, 3600])
def test_a_deferral_can_hold_its_group_and_no_other_queue(harness, upset):
    types = definition(group="api"), definition("OtherAction", group="api"), definition("Free")
    worker = harness.pool(*types).workers[0]
    harness.submit()
    held = harness.submit_batch({}, OTHER)
    worker.end("deferred", delay=30.0, holds_queue=True)
    if upset == "restart":
        harness.restart()
    else:
        harness.step_clock(upset)
    harness.submit({"@type": "Free", "n": "free"})
    harness.pass_time(29)
    assert worker.drain() == ["free"]
    assert [harness.waiting_for(each) for each in held] == ["limit", "limit"]
    harness.pass_time(2)
    worker.drain()
    assert [harness.status(each) for each in held] == ["Completed", "Completed"]


def test_a_shorter_hold_does_not_end_a_longer_one(harness):
    worker = harness.worker(concurrency=2)
    harness.submit_batch({}, {}, {})
    worker.end("deferred", delay=30.0, holds_queue=True)
    worker.end("deferred", delay=1.0, holds_queue=True)
    harness.jump(29)
    assert not worker.running
    harness.jump(2)
    assert len(worker.drain()) == 3


def test_a_hold_takes_back_what_other_workers_were_sent(harness):
    first, second = harness.pool(workers=2).workers
    harness.submit()
    busy, idle = (first, second) if first.running else (second, first)
    idle.stuck = True
    sent = harness.submit()
    busy.end("deferred", delay=30.0, holds_queue=True)
    idle.stuck = False
    idle.begin_what_fits()
    harness.jump(0)
    assert (idle.running, harness.waiting_for(sent)) == ({}, "limit")
