"""A step of the wall clock changes no duration."""

import json

import pytest

from actiond.broker.rules.schedules import Schedules
from actiond.model.schedule import Schedule
from actiond.model.timestamps import timestamp
from actiond.wire import calls, work

HOUR = 3600
either_way = pytest.mark.parametrize("step", [HOUR, -HOUR])


def add_schedule(rig, **timing):
    schedule = Schedule(json.dumps({"@type": "JobAction"}), **timing)
    rig.engine.ledger.rule(Schedules).put("ticks", schedule, "")
    rig.turn()


@either_way
def test_a_timeout_and_its_grace_keep_their_length(rig, step):
    worker = rig.worker(timeout=10, cancel_grace=5)
    rig.submit()
    rig.step_clock(step)
    rig.restart()
    rig.pass_time(9)
    assert not worker.got(work.Stop)
    rig.pass_time(1)
    assert worker.got(work.Stop)
    rig.step_clock(step)
    rig.pass_time(4)
    assert not worker.pool.got(work.Kill)
    rig.pass_time(1)
    assert worker.pool.got(work.Kill)


@either_way
def test_a_rate_keeps_its_period(rig, step):
    worker = rig.worker(rate="1/m")
    rig.submit_batch({"n": 1}, {"n": 2})
    assert worker.drain() == [1]
    rig.step_clock(step)
    rig.pass_time(59)
    assert worker.drain() == []
    rig.pass_time(2)
    assert worker.drain() == [2]


@either_way
def test_a_delay_keeps_its_length(rig, step):
    worker = rig.worker()
    rig.submit({"n": 1}, delay=10)
    rig.step_clock(step)
    rig.pass_time(9)
    assert worker.drain() == []
    rig.pass_time(1)
    assert worker.drain() == [1]


@either_way
def test_a_backoff_keeps_its_length(rig, step):
    worker = rig.worker(retries=1, backoff=10)
    rig.submit({"n": 1})
    worker.end("failed")
    rig.step_clock(step)
    assert worker.drain() == []
    rig.pass_time(20)
    assert worker.drain() == [1]


def test_not_before_follows_the_clock(rig):
    worker = rig.worker()
    rig.submit({"n": 1}, notBefore=timestamp(rig.now + 5))
    rig.step_clock(-HOUR)
    rig.pass_time(6)
    assert worker.drain() == []
    rig.step_clock(HOUR)
    assert worker.drain() == [1]


def test_an_action_whose_worker_dies_after_a_step_back_runs_again_at_once(rig):
    first, second = rig.pool(workers=2).workers
    action = rig.submit()
    rig.step_clock(-HOUR)
    busy, idle = (first, second) if first.running else (second, first)
    busy.die()
    rig.pass_time(5)
    assert idle.ids == [action["@id"]]


@either_way
def test_a_held_answer_keeps_its_wait(rig, step):
    rig.worker()
    number = rig.gateway.ask(calls.Get(rig.submit()["execution"]["id"], wait=5))
    rig.step_clock(step)
    rig.pass_time(4)
    assert number not in rig.gateway.answers
    rig.pass_time(1)
    assert number in rig.gateway.answers


@either_way
@pytest.mark.parametrize("timing", [{"every": 60}, {"cron": "* * * * *"}])
def test_a_schedule_keeps_ticking(rig, step, timing):
    worker = rig.worker()
    add_schedule(rig, **timing)
    rig.step_clock(step)
    worker.drain()
    rig.pass_time(60)
    assert len(worker.drain()) == 1


def test_a_daily_schedule_is_not_repeated_after_a_step_back(rig):
    worker = rig.worker()
    add_schedule(rig, cron="1 8 * * *")  # the rig starts at 08:00 UTC
    rig.pass_time(61)
    assert len(worker.drain()) == 1
    rig.step_clock(-30)
    rig.pass_time(60)
    assert worker.drain() == []


def test_a_step_back_while_no_broker_ran_freezes_no_rate_or_schedule(rig):
    worker = rig.worker(rate="1/s")
    rig.submit()
    worker.drain()
    add_schedule(rig, every=5)
    rig.restart(after=-HOUR)
    rig.pass_time(5)
    assert len(worker.drain()) == 1


def test_a_step_forward_removes_nothing_early(make_rig):
    rig = make_rig(keep=20)
    worker = rig.worker()
    rig.submit()
    worker.drain()
    rig.step_clock(HOUR)
    rig.restart()
    rig.pass_time(19)
    assert len(rig.listed()) == 1
    rig.pass_time(2)
    assert rig.listed() == []
