from actiond.wire import calls
from tests.broker.rig import definition, ids, refusal


def test_a_declared_queue_holds_actions_for_a_pool_whose_definition_replaces_it(rig):
    assert rig.call(calls.DeclareQueue("JobAction")).created
    first, _ = rig.submit_batch({}, {})
    assert rig.worker(limit=1, concurrency=2).ids == ids(first)


def test_a_queue_is_forgotten_only_with_no_pool_and_no_unfinished_action(rig):
    pool, forget = rig.pool(definition(), workers=0), calls.ForgetQueue("JobAction")
    assert refusal(rig.call, forget).status == 409
    action = rig.submit()
    pool.vanish()
    rig.pass_time(11)
    assert refusal(rig.call, forget).status == 409
    rig.cancel(action)
    rig.call(forget)
    rig.restart()
    assert rig.call(calls.GetQueues()).queues == []
    assert rig.status(action) == "Canceled"
