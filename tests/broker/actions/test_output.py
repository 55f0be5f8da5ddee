from actiond.model.limits import Limits
from actiond.wire import work


def chunks(harness, action):
    return [(e["attempt"], e["chunks"]) for kind, e in harness.events(action) if kind == "output"]


def test_output_is_stored_in_order_with_its_attempt_past_the_limit_on_progress(make_harness):
    harness = make_harness(limits=Limits(max_progress_events=1))
    worker = harness.worker(retries=1, backoff=0)
    action = harness.submit()
    worker.report(work.Output, '["a","b"]')
    worker.report(work.Output, "[null]")
    worker.end("failed")
    worker.report(work.Output, '["a"]')
    assert chunks(harness, action) == [(1, ["a", "b"]), (1, [None]), (2, ["a"])]


def test_too_much_output_fails_the_action_with_no_retry(make_harness):
    harness = make_harness(limits=Limits(max_output_size=10))
    worker = harness.worker(retries=3)
    action = harness.submit()
    for _ in range(3):
        worker.report(work.Output, '["abc"]')
    assert [stop.vetoable for stop in worker.got(work.Stop)] == [False]
    worker.end()
    assert (harness.status(action), harness.error(action)) == ("Failed", "OutputTooLarge")
    assert chunks(harness, action) == [(1, ["abc"])]
