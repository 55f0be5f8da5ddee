import os
import signal
from pathlib import Path

import pytest

from tests.faults.watching import begin, journal, outcome
from tests.pool.talk import release, status
from tests.support.service import is_running, wait_until

TASKS = Path(__file__).with_name("shared_tasks.py")


@pytest.fixture(scope="module")
def service(serve_for_module):
    """Its drain time outlasts any wait, so no test passes because that time ran out."""
    return serve_for_module(TASKS, "--workers", 1, "--drain", 600)


def force_cancel(service, action):
    service.http.post(f"{action['execution']['url']}/cancel?force=true").raise_for_status()


def test_a_forced_cancel_leaves_the_other_actions_of_its_process_running(service):
    own, pid = begin(service, "/polite", "own")
    others = [begin(service, path, "other" + path[1:]) for path in ("/polite", "/charge")]
    assert {theirs for _, theirs in others} == {pid}
    force_cancel(service, own)
    assert outcome(service, own) == ("Canceled", 1)
    release(service, "otherpolite")
    release(service, "othercharge")
    assert [outcome(service, action) for action, _ in others] == [("Completed", 1)] * 2
    assert is_running(pid)


def test_a_handler_that_ignores_a_stop_is_killed_once_the_others_have_finished(service):
    stubborn, pid = begin(service, "/stubborn", "deaf")
    charge, _ = begin(service, "/charge", "patient")
    force_cancel(service, stubborn)

    def action_left_waiting():
        action = service.http.submit("/brief", {"seconds": 0}, headers={"Prefer": "wait=1"})
        return status(action) == "Potential" and action

    late = wait_until(action_left_waiting)
    assert is_running(pid)
    release(service, "patient")
    assert outcome(service, charge) == ("Completed", 1)
    assert outcome(service, stubborn) == ("Canceled", 1)
    assert not is_running(pid)
    assert outcome(service, late) == ("Completed", 1)


def test_a_kill_waits_for_the_others_no_longer_than_the_drain_time(serve):
    service = serve(TASKS, "--workers", 1, "--drain", 0.5)
    stubborn, _ = begin(service, "/stubborn", "deaf")
    endless, _ = begin(service, "/polite", "endless")
    force_cancel(service, stubborn)
    assert outcome(service, stubborn) == ("Canceled", 1)
    release(service, "endless")
    assert outcome(service, endless) == ("Completed", 2)


def test_a_kill_does_not_wait_for_actions_whose_loop_is_blocked(service):
    blocker, _ = begin(service, "/stubborn", "blocker", blocks=True)
    stuck, _ = begin(service, "/polite", "stuck")
    force_cancel(service, blocker)
    assert outcome(service, blocker) == ("Canceled", 1)
    release(service, "stuck")
    assert outcome(service, stuck) == ("Completed", 2)


def test_a_killed_workers_actions_return_in_groups_while_new_work_goes_on(service):
    batch = service.http.submit("/actions", [{"@type": "PoliteAction", "name": "many"}] * 100)
    wait_until(lambda: len(journal(service, "many")) == 100)
    os.kill(int(journal(service, "many")[0]), signal.SIGKILL)
    wait_until(lambda: len(journal(service, "many")) == 150)
    assert status(service.http.run("/brief", {"seconds": 0})) == "Completed"
    release(service, "many")
    assert {outcome(service, action) for action in batch} == {("Completed", 2)}


def test_of_a_hundred_actions_only_the_one_that_kills_its_process_fails(service):
    documents = [{"@type": "BriefAction", "seconds": 0.2}] * 99
    documents.insert(40, {"@type": "BriefAction", "seconds": 0.05, "kills": True})
    outcomes = [outcome(service, each) for each in service.http.submit("/actions", documents)]
    assert outcomes.pop(40) == ("WorkerLost", 4)
    # The worker knew whose code it was running, so the others met only the first crash.
    assert set(outcomes) <= {("Completed", 1), ("Completed", 2)}
