import pytest

from actiond.model.errors import RequestError
from actiond.model.limits import Limits
from actiond.wire import calls, work
from tests.broker.harness import definition


def test_an_action_is_active_only_once_its_worker_has_begun(harness):
    worker = harness.worker()
    worker.stuck = True
    action = harness.submit()
    assert worker.got(work.Assign)
    assert harness.status(action) == "Potential"
    worker.stuck = False
    worker.begin_what_fits()
    harness.turn()
    assert harness.status(action) == "Active"


def test_the_least_recently_used_worker_is_next(harness):
    first, second = harness.pool(workers=2).workers
    for worker in (first, second, first, second):
        action = harness.submit()
        assert worker.ids == [action["@id"]]
        worker.end()


def test_an_assignment_that_is_never_begun_goes_to_another_worker_at_no_cost(harness):
    stuck, other = harness.pool(definition(redeliveries=0), workers=2).workers
    stuck.stuck = True
    action = harness.submit()
    harness.pass_time(1.5)
    assert other.ids == [action["@id"]]
    assert other.actions[0]["execution"]["attempt"] == 1


def test_a_running_action_rides_through_a_restart_and_each_report_is_stored_once(harness):
    worker = harness.worker()
    action = harness.submit()
    worker.report(work.Progressed, '{"n":1}')
    unacknowledged = worker.number
    worker.unstored.append(work.Progressed(unacknowledged, worker.token(), '{"n":1}'))
    worker.note(work.Progressed, worker.token(), '{"n":2}')
    harness.restart(after=3600)
    worker.end()
    assert [data for kind, data in harness.events(action) if kind == "progress"] == [
        {"n": 1},
        {"n": 2},
    ]
    assert (harness.status(action), len(worker.history)) == ("Completed", 1)


def test_an_action_that_kills_its_workers_runs_alone_and_then_fails(harness):
    pool = harness.pool(definition(concurrency=5, redeliveries=2))
    poison, beside = harness.submit(), harness.submit()
    pool.workers[0].die()
    for _ in range(2):
        worker = pool.add_worker()
        assert worker.ids == [poison["@id"]]
        worker.die()
    assert harness.get(poison)["error"]["name"] == "WorkerLost"
    pool.add_worker().end()
    assert harness.status(beside) == "Completed"


@pytest.mark.parametrize(("redeliveries", "status"), [(1, "Potential"), (0, "Failed")])
def test_a_deliberate_kill_spends_nothing_unless_once_is_the_most(harness, redeliveries, status):
    pool = harness.pool(definition(redeliveries=redeliveries), workers=0)
    action = harness.submit()
    for _ in range(3):
        pool.add_worker().die(deliberate=True)
    assert harness.status(action) == status


def test_a_silent_pool_is_lost_after_ten_seconds_of_serving_time(harness):
    pool = harness.pool()
    action = harness.submit()
    pool.freeze()
    harness.jump(3600)
    harness.pass_time(8)
    assert harness.status(action) == "Active"
    harness.pass_time(2)
    assert harness.get(action)["error"]["name"] == "WorkerLost"
    assert harness.status(action) == "Potential"


def test_a_lost_pool_that_returns_changes_nothing_and_is_told_to_kill(harness):
    old = harness.pool(definition(concurrency=2))
    ended, running = harness.submit(), harness.submit()
    old.freeze()
    harness.pass_time(11)
    harness.pool(definition(concurrency=2), workers=2)
    old.workers[0].end("aborted", ended)
    old.freeze(False)
    harness.pass_time(1)
    assert (harness.status(ended), harness.status(running)) == ("Active", "Active")
    assert old.got(work.Kill) == [work.Kill(old.workers[0].id)]


def test_progress_past_the_limit_is_live_only(make_harness):
    harness = make_harness(limits=Limits(max_progress_events=2))
    worker = harness.worker()
    action = harness.submit()
    harness.call(calls.Watch(1, calls.Filter(action=action["@id"])))
    for _ in range(3):
        worker.report(work.Progressed, "{}")
    live = [event.id for pushed in harness.gateway.got(calls.Published) for event in pushed.events]
    assert [bool(event_id) for event_id in live] == [True, True, False]
    assert [kind for kind, _ in harness.events(action)].count("progress") == 2


def test_an_active_status_is_repeated_only_while_its_pool_reports(harness):
    pool = harness.pool()
    harness.submit()
    harness.call(calls.Watch(1, calls.Filter()))
    harness.pass_time(10)
    assert [pushed.events[0].id for pushed in harness.gateway.got(calls.Published)] == [0, 0]
    pool.freeze()
    harness.pass_time(6)
    assert len(harness.gateway.got(calls.Published)) == 2


def test_a_cancel_kills_after_the_grace_and_is_final_only_once_the_process_is_dead(harness):
    pool = harness.pool(definition(cancel_grace=2))
    action = harness.submit()
    assert harness.cancel(action)["execution"]["cancelRequested"] is True
    harness.pass_time(1.5)
    assert not pool.got(work.Kill)
    harness.pass_time(1)
    assert pool.got(work.Kill)
    assert harness.status(action) == "Active"
    pool.workers[0].die(deliberate=True)
    assert harness.status(action) == "Canceled"


def test_a_worker_that_is_being_killed_gets_no_next_action(harness):
    worker = harness.worker()
    action, following = harness.submit(), harness.submit()
    harness.cancel(action, force=True)
    harness.pass_time(1)
    worker.end("stopped")
    assert (harness.status(action), harness.status(following), worker.ids) == (
        "Canceled",
        "Potential",
        [],
    )


def test_a_veto_calls_off_the_kill_but_not_a_forced_one(harness):
    pool = harness.pool()
    worker, action = pool.workers[0], harness.submit()
    harness.cancel(action)
    worker.report(work.Vetoed, worker.got(work.Stop)[-1].request, "nearly done")
    harness.pass_time(20)
    assert harness.get(action)["execution"]["cancelRefused"] == "nearly done"
    assert not pool.got(work.Kill)
    harness.cancel(action, force=True)
    worker.report(work.Vetoed, worker.got(work.Stop)[-1].request, "nearly done")
    assert harness.get(action)["execution"]["cancelRequested"] is True


def test_work_done_without_seeing_the_cancel_is_completed_and_stays_so(harness):
    worker, action = harness.worker(), harness.submit()
    harness.cancel(action)
    worker.end()
    with pytest.raises(RequestError) as refusal:
        harness.cancel(action)
    assert (refusal.value.status, harness.status(action)) == (409, "Completed")
