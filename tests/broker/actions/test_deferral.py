from actiond.wire import work


def test_a_deferral_frees_the_worker_keeps_its_state_and_spends_no_retry(harness):
    worker = harness.worker(retries=1)
    action = harness.submit()
    for round_ in range(5):
        worker.end("deferred", delay=10, state=str(round_))
        assert (harness.waiting_for(action), worker.ids) == ("time", [])
        harness.restart(after=10)
        assert worker.history[-1].state == str(round_)
    worker.end("failed")
    assert harness.waiting_for(action) == "retry"


def test_a_checkpoint_outlives_its_worker_and_a_deferral_with_no_state(harness):
    pool = harness.pool()
    harness.submit()
    pool.workers[0].report(work.Checkpoint, '{"row":5}')
    pool.workers[0].die()
    harness.restart()
    worker = pool.add_worker()
    worker.end("deferred", delay=0)
    assert [assign.state for assign in worker.history] == ['{"row":5}'] * 2
