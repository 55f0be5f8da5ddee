import pytest
from msgspec.structs import replace

from actiond.wire import work
from tests.broker.harness import Pool, definition, ids

DRAIN = 20
JOB = definition(concurrency=100)
CHARGE = definition("ChargeAction", concurrency=100, redeliveries=0)


class DrainingPool(Pool):
    def hello(self, session):
        hello, *rest = super().hello(session)
        return [replace(hello, drain=DRAIN), *rest]


@pytest.fixture
def pool(harness):
    pool = DrainingPool(harness, [JOB, CHARGE])
    pool.add_worker()
    return pool


def overdue_beside_another(harness, pool):
    stubborn, other = harness.submit_batch({}, {})
    harness.cancel(stubborn, force=True)
    harness.pass_time(1)
    assert not pool.got(work.Kill)
    return stubborn, other


def crash(pool):
    pool.workers[0].die()
    return pool.add_worker()


def test_a_kill_waits_for_the_other_attempts_and_the_process_gets_no_new_work(harness, pool):
    _, other = overdue_beside_another(harness, pool)
    assert harness.status(harness.submit()) == "Potential"
    pool.workers[0].end(action=other)
    harness.pass_time(1)
    assert pool.got(work.Kill)


def test_a_kill_waits_for_the_drain_time_even_across_a_restart(harness, pool):
    overdue_beside_another(harness, pool)
    harness.restart()
    harness.pass_time(DRAIN - 1)
    assert not pool.got(work.Kill)
    harness.pass_time(1)
    assert pool.got(work.Kill)


def test_a_process_whose_handler_stops_late_is_spared_and_works_again(harness, pool):
    stubborn, _ = overdue_beside_another(harness, pool)
    late = harness.submit()
    pool.workers[0].end("stopped", action=stubborn)
    harness.pass_time(DRAIN + 1)
    assert (harness.status(stubborn), harness.status(late)) == ("Canceled", "Active")
    assert not pool.got(work.Kill)


def test_a_kill_does_not_wait_for_a_silent_worker(harness, pool):
    overdue_beside_another(harness, pool)
    pool.workers[0].stuck = True
    harness.pass_time(4)
    assert pool.got(work.Kill)


def test_a_timeout_spares_the_other_attempts_too(harness):
    pool = DrainingPool(harness, [definition(concurrency=100, timeout=1, cancel_grace=1), CHARGE])
    worker = pool.add_worker()
    slow, charge = harness.submit_batch({}, {"@type": "ChargeAction"})
    harness.pass_time(10)
    assert not pool.got(work.Kill)
    worker.end(action=charge)
    harness.pass_time(1)
    assert pool.got(work.Kill)
    worker.die(deliberate=True)
    assert (harness.error(slow), harness.status(charge)) == ("Timeout", "Completed")


@pytest.mark.parametrize("position", [0, 57, 99])
def test_splitting_the_suspects_fails_only_the_one_at_fault(harness, pool, position):
    actions = harness.submit_batch(*[{}] * 100)
    culprit, worker, rounds = actions.pop(position), pool.workers[0], 0
    while worker.running:
        rounds += 1
        if culprit["@id"] in worker.ids:
            worker = crash(pool)
            continue
        for token in list(worker.running):
            del worker.running[token]
            worker.note(work.Ended, token, "completed", 1.0)
        harness.turn()
    assert harness.error(culprit) == "WorkerLost"
    assert {harness.status(action) for action in actions} == {"Completed"}
    assert rounds <= 15


def test_new_work_beside_suspects_is_not_suspected(harness, pool):
    suspects = harness.submit_batch({}, {}, {}, {})
    crash(pool)
    new = harness.submit_batch({}, {}, {})
    assert pool.workers[0].ids == ids(*suspects[:2], *new)
    worker = crash(pool)
    assert worker.ids == ids(suspects[0])
    assert set(ids(*new)) <= set(pool.add_worker().ids + pool.add_worker().ids)


def test_an_action_that_must_not_run_twice_never_runs_beside_a_suspect(harness, pool):
    harness.submit_batch({}, {}, {}, {})
    worker = crash(pool)
    charge = harness.submit({"@type": "ChargeAction"})
    assert harness.status(charge) == "Potential"
    worker.drain()
    assert harness.status(charge) == "Completed"


def test_a_process_is_emptied_for_a_suspect_whatever_other_pools_run(harness, pool):
    elsewhere = harness.pool(definition("OtherAction"))
    harness.submit({"@type": "OtherAction"})
    assert crash(elsewhere).running
    suspect = harness.submit()
    busy = pool.add_worker()
    first = harness.submit()
    pool.workers[0].die()
    second = harness.submit()
    assert busy.ids == ids(first)
    busy.end()
    assert busy.ids == ids(suspect)
    assert harness.status(second) == "Potential"


def test_a_waiting_suspect_holds_up_no_other_pool(harness, pool):
    elsewhere = harness.pool(definition("OtherAction")).workers[0]
    harness.submit_batch({}, {}, {}, {})
    crash(pool)
    _, other = harness.submit_batch({}, {"@type": "OtherAction"})
    assert elsewhere.ids == ids(other)
