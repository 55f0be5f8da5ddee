import pytest

from actiond.wire import calls
from tests.broker.harness import definition, ids


def test_higher_priority_starts_first_and_equals_in_the_order_accepted(harness):
    pool = harness.pool(workers=0)
    for n, priority in enumerate([0, 5, -1, 5, None]):
        assert harness.waiting_for(harness.submit({"n": n}, priority=priority)) == "worker"
    harness.restart()
    assert pool.add_worker().drain() == [1, 3, 0, 4, 2]


def test_queues_that_share_a_pool_take_turns_whatever_their_priorities(harness):
    pool = harness.pool(definition(), definition("OtherAction"), workers=0)
    harness.submit_batch(*[{"n": "job", "dispatch": {"priority": 9}}] * 3)
    harness.submit_batch(*[{"n": "other", "@type": "OtherAction"}] * 3)
    assert pool.add_worker().drain() in (["job", "other"] * 3, ["other", "job"] * 3)


def test_no_action_joins_a_busy_worker_while_another_is_idle(harness):
    workers = harness.pool(definition(concurrency=5), workers=2).workers
    harness.submit_batch({}, {})
    assert [len(worker.running) for worker in workers] == [1, 1]


def test_a_paused_queue_accepts_actions_starts_none_and_lets_those_that_run_go_on(harness):
    worker = harness.worker()
    running = harness.submit()
    harness.call(calls.Pause("JobAction", True))
    waiting = harness.submit()
    harness.restart()
    worker.end()
    assert (harness.status(running), harness.waiting_for(waiting)) == ("Completed", "resume")
    harness.call(calls.Pause("JobAction", False))
    assert worker.ids == ids(waiting)


def test_figures_count_times_and_retries_as_delayed_and_the_rest_as_waiting(harness):
    worker = harness.worker(retries=1)
    harness.submit()
    worker.end("failed")
    harness.submit(after=ids(harness.submit(delay=5)))
    harness.submit_batch({}, {}, {})
    stats = harness.stats()
    assert (stats.delayed, stats.waiting, stats.active) == (2, 3, 1)


@pytest.mark.parametrize("line", ["short", "long", "restarted", "with a large one"])
def test_order_is_the_same_whether_the_line_is_in_memory_or_read_from_the_store(harness, line):
    pool = harness.pool(workers=0)
    count = 150 if line == "long" else 6
    text = "x" * 20_000 * (line == "with a large one")
    actions = [harness.submit({"n": 0, "text": text})]
    actions += [harness.submit({"n": n}, priority=n % 2) for n in range(1, count)]
    if line == "restarted":
        harness.restart()
    harness.patch(actions[4], priority=2)
    harness.cancel(actions[2])
    harness.delete(actions[2])
    harness.submit({"n": "last"})
    pool.add_worker()
    assert pool.workers[0].drain() == [4, *range(1, count, 2), 0, *range(6, count, 2), "last"]
