"""A step of the wall clock changes no duration."""

import json

import pytest

from actiond.broker.rules.schedules import Schedules
from actiond.model.schedule import Schedule
from actiond.model.timestamps import timestamp
from actiond.wire import calls, work

HOUR = 3600
either_way = pytest.mark.parametrize("step", [HOUR, -HOUR])


def add_schedule(harness, **timing):
    schedule = Schedule(json.dumps({"@type": "JobAction"}), **timing)
    harness.engine.rules.get(Schedules).put("ticks", schedule, "")
    harness.turn()


@either_way
def test_a_timeout_and_its_grace_keep_their_length(harness, step):
    worker = harness.worker(timeout=10, cancel_grace=5)
    harness.submit()
    harness.step_clock(step)
    harness.restart()
    harness.pass_time(9)
    assert not worker.got(work.Stop)
    harness.pass_time(1)
    assert worker.got(work.Stop)
    harness.step_clock(step)
    harness.pass_time(4)
    assert not worker.pool.got(work.Kill)
    harness.pass_time(1)
    assert worker.pool.got(work.Kill)


@either_way
def test_a_rate_keeps_its_period(harness, step):
    worker = harness.worker(rate="1/m")
    harness.submit_batch({"n": 1}, {"n": 2})
    assert worker.drain() == [1]
    harness.step_clock(step)
    harness.pass_time(59)
    assert worker.drain() == []
    harness.pass_time(2)
    assert worker.drain() == [2]


@either_way
def test_a_delay_keeps_its_length(harness, step):
    worker = harness.worker()
    harness.submit({"n": 1}, delay=10)
    harness.step_clock(step)
    harness.pass_time(9)
    assert worker.drain() == []
    harness.pass_time(1)
    assert worker.drain() == [1]


@either_way
def test_a_backoff_keeps_its_length(harness, step):
    worker = harness.worker(retries=1, backoff=10)
    harness.submit({"n": 1})
    worker.end("failed")
    harness.step_clock(step)
    assert worker.drain() == []
    harness.pass_time(20)
    assert worker.drain() == [1]


def test_not_before_follows_the_clock(harness):
    worker = harness.worker()
    harness.submit({"n": 1}, notBefore=timestamp(harness.now + 5))
    harness.step_clock(-HOUR)
    harness.pass_time(6)
    assert worker.drain() == []
    harness.step_clock(HOUR)
    assert worker.drain() == [1]


def test_an_action_whose_worker_dies_after_a_step_back_runs_again_at_once(harness):
    first, second = harness.pool(workers=2).workers
    action = harness.submit()
    harness.step_clock(-HOUR)
    busy, idle = (first, second) if first.running else (second, first)
    busy.die()
    harness.pass_time(5)
    assert idle.ids == [action["@id"]]


@either_way
def test_a_held_answer_keeps_its_wait(harness, step):
    harness.worker()
    number = harness.gateway.ask(calls.Get(harness.submit()["execution"]["id"], wait=5))
    harness.step_clock(step)
    harness.pass_time(4)
    assert number not in harness.gateway.answers
    harness.pass_time(1)
    assert number in harness.gateway.answers


@either_way
@pytest.mark.parametrize("timing", [{"every": 60}, {"cron": "* * * * *"}])
def test_a_schedule_keeps_ticking(harness, step, timing):
    worker = harness.worker()
    add_schedule(harness, **timing)
    harness.step_clock(step)
    worker.drain()
    harness.pass_time(60)
    assert len(worker.drain()) == 1


def test_a_daily_schedule_is_not_repeated_after_a_step_back(harness):
    worker = harness.worker()
    add_schedule(harness, cron="1 8 * * *")  # the rig starts at 08:00 UTC
    harness.pass_time(61)
    assert len(worker.drain()) == 1
    harness.step_clock(-30)
    harness.pass_time(60)
    assert worker.drain() == []


def test_a_step_back_while_no_broker_ran_freezes_no_rate_or_schedule(harness):
    worker = harness.worker(rate="1/s")
    harness.submit()
    worker.drain()
    add_schedule(harness, every=5)
    harness.restart(after=-HOUR)
    harness.pass_time(5)
    assert len(worker.drain()) == 1


def test_a_step_forward_removes_nothing_early(make_harness):
    harness = make_harness(keep=20)
    worker = harness.worker()
    harness.submit()
    worker.drain()
    harness.step_clock(HOUR)
    harness.restart()
    harness.pass_time(19)
    assert len(harness.listed()) == 1
    harness.pass_time(2)
    assert harness.listed() == []
