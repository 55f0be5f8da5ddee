from actiond.model.templates.definition import Definition
from actiond.wire.session import Rejection
from tests.broker.harness import definition

OLD, NEW = definition(target="/old"), definition(target="/new")


def in_force(harness):
    return harness.engine.state.queues.definitions()


def test_a_type_stays_while_its_pool_is_away(harness):
    harness.pool().vanish()
    harness.pass_time(11)
    harness.restart()
    assert harness.waiting_for(harness.submit()) == "worker"


def test_an_old_pool_that_starts_or_reconnects_reverts_nothing(harness):
    harness.pool(OLD)
    new = harness.pool(NEW)
    harness.pool(OLD)
    assert in_force(harness) == [NEW]
    new.freeze()
    harness.restart()
    assert in_force(harness) == [NEW]


def test_a_rollback_takes_effect_once_the_newer_pools_have_gone(harness):
    harness.pool(OLD)
    harness.pool(NEW).vanish()
    harness.pass_time(11)
    assert in_force(harness) == [OLD]


def test_an_edit_that_is_undone_takes_effect_at_the_next_start(harness):
    for version in (OLD, NEW, OLD):
        pool = harness.pool(version)
        assert in_force(harness) == [version]
        pool.vanish()
        harness.restart()


def test_the_second_type_to_claim_a_route_is_rejected(harness):
    harness.pool(OLD).vanish()
    harness.restart()
    [rejection] = harness.pool(definition("OtherAction", "/old")).got(Rejection)
    assert "JobAction" in rejection.reason and "OtherAction" in rejection.reason
    assert in_force(harness) == [OLD]


def test_under_serve_a_renamed_type_takes_over_its_route_unless_work_waits(make_harness):
    harness = make_harness(sole_service=True)
    renamed = definition("OtherAction", "/old")
    harness.pool(OLD, workers=0).vanish()
    action = harness.submit()
    harness.restart()
    refused = harness.pool(renamed)
    assert refused.got(Rejection)
    refused.vanish()
    harness.cancel(action)
    harness.pool(renamed)
    assert in_force(harness) == [renamed]
    assert harness.status(action) == "Canceled"


def test_a_stored_template_that_no_longer_compiles_keeps_its_actions_and_can_be_replaced(harness):
    harness.pool(definition(), definition("OtherAction"), workers=0).vanish()
    action = harness.submit()
    store = harness.engine.state.store
    store.queues.put(Definition("JobAction", '{"@type": "JobAction", "x-input": "pattern=*"}'))
    store.commit()
    harness.restart()
    assert harness.status(action) == "Potential"
    assert list(harness.engine.state.queues.catalog.types) == ["OtherAction"]
    worker = harness.worker(retries=1)
    harness.submit()
    assert len(worker.drain()) == 2
