import pytest


@pytest.mark.parametrize(("rate", "period"), [("3/s", 1), ("3/m", 60), ("3/h", 3600)])
def test_no_span_holds_more_starts_than_the_rate_even_across_a_restart(harness, rate, period):
    worker = harness.worker(rate=rate, concurrency=20)
    harness.submit()
    harness.jump(period * 0.6)
    *_, last = harness.submit_batch(*[{}] * 9)
    harness.restart()
    assert (len(worker.running), harness.waiting_for(last)) == (3, "limit")
    harness.jump(period * 0.5)
    assert len(worker.running) == 4
    harness.jump(period * 0.55)
    assert len(worker.running) == 6


def test_idle_time_saves_up_no_burst_and_pools_share_the_rate(harness):
    for _ in range(2):
        harness.worker(rate="3/s", concurrency=20)
    harness.pass_time(30)
    harness.submit_batch(*[{}] * 9)
    assert harness.stats().active == 3


def test_a_worker_that_begins_late_makes_no_burst(harness):
    worker = harness.worker(rate="3/s", concurrency=20)
    worker.pool.freeze()
    harness.submit_batch(*[{}] * 12)
    harness.jump(1.1)
    harness.jump(1.1)
    worker.pool.freeze(False)
    worker.begin_what_fits()
    harness.jump(0)
    harness.jump(0.9)
    assert len(worker.running) == 3
    harness.jump(0.2)
    assert len(worker.running) == 6
