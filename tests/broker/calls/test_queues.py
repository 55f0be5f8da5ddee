from actiond.wire import calls
from tests.broker.harness import definition, ids, refusal


def test_a_declared_queue_holds_actions_for_a_pool_whose_definition_replaces_it(harness):
    assert harness.call(calls.DeclareQueue("JobAction")).created
    first, _ = harness.submit_batch({}, {})
    assert harness.worker(limit=1, concurrency=2).ids == ids(first)


def test_a_queue_is_forgotten_only_with_no_pool_and_no_unfinished_action(harness):
    pool, forget = harness.pool(definition(), workers=0), calls.ForgetQueue("JobAction")
    assert refusal(harness.call, forget).status == 409
    action = harness.submit()
    pool.vanish()
    harness.pass_time(11)
    assert refusal(harness.call, forget).status == 409
    harness.cancel(action)
    harness.call(forget)
    harness.restart()
    assert harness.call(calls.GetQueues()).queues == []
    assert harness.status(action) == "Canceled"
