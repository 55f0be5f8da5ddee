from tests.broker.harness import ids


def test_a_limit_holds_over_pools_and_restarts_and_a_backoff_holds_no_slot(harness):
    workers = [harness.worker(limit=2, retries=1) for _ in range(3)]
    *_, last = harness.submit_batch({}, {}, {})
    harness.restart()
    assert harness.waiting_for(last) == "limit"
    workers[0].end("failed")
    assert ids(last) in [worker.ids for worker in workers]
    assert harness.stats().active == 2
