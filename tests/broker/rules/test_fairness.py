"""Owners take turns, and so do the keys of a fair queue."""

import pytest

from actiond.model.limits import Limits
from tests.broker.harness import Harness, definition, refusal


def as_owner(name):
    return {"owner": name, "operator": False}


def jobs(*names, **dispatch):
    return [{"n": name, "dispatch": dispatch} for name in names]


def keyed(*names, **dispatch):
    """The first letter of each name is its key, and "-" stands for no key."""
    return [{"n": n, "dispatch": dispatch | ({} if n[0] == "-" else {"key": n[0]})} for n in names]


def running(worker):
    return sorted(action["n"] for action in worker.actions)


@pytest.mark.parametrize("restart", [False, True])
def test_owners_take_turns_and_priority_orders_only_an_owners_own(harness, restart):
    pool = harness.pool(workers=0)
    harness.submit_batch(*jobs("a1", "a2", "a3", priority=1000), **as_owner("ada"))
    harness.submit_batch(*jobs("b2"), *jobs("b1", priority=1), **as_owner("bob"))
    harness.submit_batch(*jobs("-1"))
    if restart:
        harness.restart()
    assert pool.add_worker().drain() == ["-1", "a1", "b1", "a2", "b2", "a3"]


def test_the_owner_with_the_fewest_running_goes_next(harness):
    worker = harness.worker(concurrency=4)
    harness.submit_batch(*jobs(*"aaaaaa"), **as_owner("ada"))
    harness.submit_batch(*jobs(*"bbbbbb"), **as_owner("bob"))
    harness.restart()
    worker.end()
    worker.end()
    assert running(worker) == [*"aabb"]


def test_quick_actions_that_are_sent_ahead_take_turns_too(harness):
    worker = harness.worker()
    harness.submit_batch(*jobs(*"a" * 200), **as_owner("ada"))
    for _ in range(60):
        worker.end(seconds=0.0)
    ahead = len(worker.waiting)
    assert ahead
    harness.submit_batch(*jobs("b"), **as_owner("bob"))
    for _ in range(ahead + 1):
        worker.end(seconds=0.0)
    assert running(worker) == ["b"]


@pytest.mark.parametrize("restart", [False, True])
def test_keys_take_turns_among_equal_priorities_and_no_key_counts_as_one(harness, restart):
    pool = harness.pool(definition(fair=True), workers=0)
    harness.submit_batch(*keyed("a1", "a2", "a3", "-1", "-2", "b1", "b2"))
    harness.submit_batch(*keyed("c1", "c2", priority=1))
    if restart:
        harness.restart()
    assert pool.add_worker().drain() == ["c1", "c2", "a1", "-1", "b1", "a2", "-2", "b2", "a3"]


def test_the_key_with_the_fewest_running_goes_next(harness):
    worker = harness.worker(fair=True, concurrency=4)
    harness.submit_batch(*keyed(*"aaaaaa"))
    harness.submit_batch(*keyed(*"bbbbbb"))
    worker.end()
    worker.end()
    assert running(worker) == [*"aabb"]


def test_turns_follow_a_change_a_cancel_and_a_limit_for_each_key(harness):
    pool = harness.pool(definition(fair=True, limit_per_key=2), workers=0)
    a1, _, _, a4, _, b2 = harness.submit_batch(*keyed("a1", "a2", "a3", "a4", "b1", "b2"))
    harness.cancel(a1)
    harness.patch(b2, priority=1)
    harness.patch(a4, key="c")
    assert pool.add_worker().drain() == ["b2", "a2", "a4", "b1", "a3"]


@pytest.mark.parametrize(
    ("policies", "order"),
    [
        ([False, True], ["a1", "-1", "b1", "a2", "-2"]),
        ([True, False], ["a1", "a2", "-1", "-2", "b1"]),
        ([True, False, True], ["a1", "-1", "b1", "a2", "-2"]),
    ],
)
def test_waiting_actions_follow_a_change_of_fair(harness, policies, order):
    pool = harness.pool(definition(fair=policies[0]), workers=0)
    harness.submit_batch(*keyed("a1", "a2", "-1", "-2", "b1"))
    for fair in policies[1:]:
        pool.vanish()
        harness.pass_time(15)
        pool = harness.pool(definition(fair=fair), workers=0)
    assert pool.add_worker().drain() == order


def test_max_waiting_counts_each_owner_alone_across_a_restart(make_harness):
    harness = make_harness(limits=Limits(max_waiting=2))
    pool = harness.pool(workers=0)
    callers = [as_owner("ada"), as_owner("bob"), {}]
    for caller in callers:
        harness.submit_batch({}, {}, **caller)
    harness.restart()
    assert [refusal(harness.submit_batch, {}, **each).status for each in callers] == [429] * 3
    pool.add_worker().drain()
    for caller in callers:
        harness.submit_batch({}, {}, **caller)


def steps_of_a_claim(folder, size, policy, fill):
    harness = Harness(folder)
    worker = harness.worker(**policy)
    fill(harness, size)
    steps = []
    harness.database.connection.set_progress_handler(lambda: steps.append(1), 1)
    worker.end()
    harness.close()
    assert worker.running
    return len(steps), running(worker)


def one_owners_backlog(harness, size):
    harness.submit_batch(*jobs(*"a" * size, priority=1000), **as_owner("ada"))
    harness.submit_batch(*jobs("next"), **as_owner("bob"))


def many_owners(harness, size):
    for n in range(size):
        harness.submit_batch(*jobs("next"), **as_owner(f"owner-{n}"))


def many_keys(harness, size):
    harness.submit_batch(*({"n": "next", "dispatch": {"key": n}} for n in range(size)))


@pytest.mark.parametrize(
    ("policy", "fill"),
    [
        ({}, one_owners_backlog),
        ({}, many_owners),
        ({"fair": True}, many_keys),
        ({"fair": True, "rate_per_key": "1/m"}, many_keys),
    ],
)
def test_a_claim_costs_the_same_with_a_thousand_waiting_as_with_ten(tmp_path, policy, fill):
    few, many = (steps_of_a_claim(tmp_path / str(n), n, policy, fill) for n in (10, 1000))
    assert few[1] == many[1] == ["next"]
    assert many[0] <= few[0] * 1.1
