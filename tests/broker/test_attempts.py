import pytest

from actiond.model.limits import Limits
from actiond.model.problems import Refused
from actiond.wire import calls, work
from tests.broker.rig import definition


def test_an_action_is_active_only_once_its_worker_has_begun(rig):
    worker = rig.worker()
    worker.stuck = True
    action = rig.submit()
    assert worker.got(work.Assign)
    assert rig.status(action) == "Potential"
    worker.stuck = False
    worker.begin_what_fits()
    rig.turn()
    assert rig.status(action) == "Active"


def test_the_least_recently_used_worker_is_next(rig):
    first, second = rig.pool(workers=2).workers
    for worker in (first, second, first, second):
        action = rig.submit()
        assert worker.ids == [action["@id"]]
        worker.end()


def test_an_assignment_that_is_never_begun_goes_to_another_worker_at_no_cost(rig):
    stuck, other = rig.pool(definition(redeliveries=0), workers=2).workers
    stuck.stuck = True
    action = rig.submit()
    rig.pass_time(1.5)
    assert other.ids == [action["@id"]]
    assert other.actions[0]["execution"]["attempt"] == 1


def test_a_running_action_rides_through_a_restart_and_each_report_is_stored_once(rig):
    worker = rig.worker()
    action = rig.submit()
    worker.report(work.Progressed, '{"n":1}')
    unacknowledged = worker.number
    worker.unstored.append(work.Progressed(unacknowledged, worker.token(), '{"n":1}'))
    worker.note(work.Progressed, worker.token(), '{"n":2}')
    rig.restart(after=3600)
    worker.end()
    assert [data for kind, data in rig.events(action) if kind == "progress"] == [{"n": 1}, {"n": 2}]
    assert (rig.status(action), len(worker.history)) == ("Completed", 1)


def test_an_action_that_kills_its_workers_runs_alone_and_then_fails(rig):
    pool = rig.pool(definition(concurrency=5, redeliveries=2))
    poison, beside = rig.submit(), rig.submit()
    pool.workers[0].die()
    for _ in range(2):
        worker = pool.add_worker()
        assert worker.ids == [poison["@id"]]
        worker.die()
    assert rig.get(poison)["error"]["name"] == "WorkerLost"
    pool.add_worker().end()
    assert rig.status(beside) == "Completed"


@pytest.mark.parametrize(("redeliveries", "status"), [(1, "Potential"), (0, "Failed")])
def test_a_deliberate_kill_spends_nothing_unless_once_is_the_most(rig, redeliveries, status):
    pool = rig.pool(definition(redeliveries=redeliveries), workers=0)
    action = rig.submit()
    for _ in range(3):
        pool.add_worker().die(deliberate=True)
    assert rig.status(action) == status


def test_a_silent_pool_is_lost_after_ten_seconds_of_serving_time(rig):
    pool = rig.pool()
    action = rig.submit()
    pool.freeze()
    rig.jump(3600)
    rig.pass_time(8)
    assert rig.status(action) == "Active"
    rig.pass_time(2)
    assert rig.get(action)["error"]["name"] == "WorkerLost"
    assert rig.status(action) == "Potential"


def test_a_lost_pool_that_returns_changes_nothing_and_is_told_to_kill(rig):
    old = rig.pool(definition(concurrency=2))
    ended, running = rig.submit(), rig.submit()
    old.freeze()
    rig.pass_time(11)
    rig.pool(definition(concurrency=2), workers=2)
    old.workers[0].end("aborted", ended)
    old.freeze(False)
    rig.pass_time(1)
    assert (rig.status(ended), rig.status(running)) == ("Active", "Active")
    assert old.got(work.Kill) == [work.Kill(old.workers[0].id)]


def test_progress_past_the_limit_is_live_only(make_rig):
    rig = make_rig(limits=Limits(max_progress_events=2))
    worker = rig.worker()
    action = rig.submit()
    rig.call(calls.Watch(1, calls.Filter(action=action["@id"])))
    for _ in range(3):
        worker.report(work.Progressed, "{}")
    live = [event.id for pushed in rig.gateway.got(calls.Published) for event in pushed.events]
    assert [bool(event_id) for event_id in live] == [True, True, False]
    assert [kind for kind, _ in rig.events(action)].count("progress") == 2


def test_an_active_status_is_repeated_only_while_its_pool_reports(rig):
    pool = rig.pool()
    rig.submit()
    rig.call(calls.Watch(1, calls.Filter()))
    rig.pass_time(10)
    assert [pushed.events[0].id for pushed in rig.gateway.got(calls.Published)] == [0, 0]
    pool.freeze()
    rig.pass_time(6)
    assert len(rig.gateway.got(calls.Published)) == 2


def test_a_cancel_kills_after_the_grace_and_is_final_only_once_the_process_is_dead(rig):
    pool = rig.pool(definition(cancel_grace=2))
    action = rig.submit()
    assert rig.cancel(action)["execution"]["cancelRequested"] is True
    rig.pass_time(1.5)
    assert not pool.got(work.Kill)
    rig.pass_time(1)
    assert pool.got(work.Kill)
    assert rig.status(action) == "Active"
    pool.workers[0].die(deliberate=True)
    assert rig.status(action) == "Canceled"


def test_a_worker_that_is_being_killed_gets_no_next_action(rig):
    worker = rig.worker()
    action, following = rig.submit(), rig.submit()
    rig.cancel(action, force=True)
    worker.end("stopped")
    assert (rig.status(action), rig.status(following), worker.ids) == ("Canceled", "Potential", [])


def test_a_veto_calls_off_the_kill_but_not_a_forced_one(rig):
    pool = rig.pool()
    worker, action = pool.workers[0], rig.submit()
    rig.cancel(action)
    worker.report(work.Vetoed, worker.got(work.Stop)[-1].request, "nearly done")
    rig.pass_time(20)
    assert rig.get(action)["execution"]["cancelRefused"] == "nearly done"
    assert not pool.got(work.Kill)
    rig.cancel(action, force=True)
    worker.report(work.Vetoed, worker.got(work.Stop)[-1].request, "nearly done")
    assert rig.get(action)["execution"]["cancelRequested"] is True


def test_work_done_without_seeing_the_cancel_is_completed_and_stays_so(rig):
    worker, action = rig.worker(), rig.submit()
    rig.cancel(action)
    worker.end()
    with pytest.raises(Refused) as refusal:
        rig.cancel(action)
    assert (refusal.value.status, rig.status(action)) == (409, "Completed")
