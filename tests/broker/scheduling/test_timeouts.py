import pytest

from actiond.wire import work


@pytest.mark.parametrize(("policy", "own"), [(5, None), (50, 5), (None, 5)])
def test_a_timeout_counts_from_the_start_through_progress_and_a_restart(harness, policy, own):
    worker = harness.worker(timeout=policy)
    action = harness.submit(timeout=own, delay=10)
    harness.pass_time(14)
    worker.report(work.Progressed, "{}")
    harness.restart()
    assert not worker.got(work.Stop)
    harness.pass_time(1)
    assert [stop.vetoable for stop in worker.got(work.Stop)] == [False]
    worker.end("stopped")
    assert (harness.status(action), harness.error(action)) == ("Failed", "Timeout")


def test_a_handler_that_ignores_its_timeout_is_killed_and_only_then_retried(harness):
    worker = harness.worker(timeout=5, cancel_grace=2, retries=1)
    action = harness.submit()
    harness.pass_time(7)
    assert (worker.pool.got(work.Kill), harness.status(action)) == (
        [work.Kill(worker.id)],
        "Active",
    )
    worker.die(deliberate=True)
    assert (harness.waiting_for(action), harness.error(action)) == ("retry", "Timeout")


@pytest.mark.parametrize("sign_of_life", [work.Progressed, work.Checkpoint, work.Output])
def test_an_idle_timeout_counts_from_the_last_sign_of_life(harness, sign_of_life):
    worker = harness.worker(idle_timeout=3)
    action = harness.submit()
    for _ in range(4):
        harness.pass_time(2)
        worker.report(sign_of_life, "{}" if sign_of_life is work.Progressed else "[1]")
    harness.restart(after=60)
    assert not worker.got(work.Stop)
    harness.pass_time(3)
    worker.end("stopped")
    assert "idle_timeout" in harness.get(action)["error"]["description"]
