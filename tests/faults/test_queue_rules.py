import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from tests.faults.watching import begin, journal, outcome
from tests.gateway.checks import new_iri
from tests.pool.talk import release, request_cancel, status

ERRORS = {"crashes": "WorkerLost", "is canceled": "Canceled", "expires": "Expired"}


@contextmanager
def paused(service, queue):
    service.http.post(f"/queues/{queue}/pause").raise_for_status()
    try:
        yield
    finally:
        service.http.post(f"/queues/{queue}/resume").raise_for_status()


def soon():
    return (datetime.now(UTC) + timedelta(seconds=0.5)).isoformat()


@pytest.mark.parametrize("fate", ["crashes", "is canceled"])
@pytest.mark.parametrize("route", ["/limited", "/keyed"])
def test_a_slot_is_free_again_when_its_running_holder(service, route, fate):
    name, dispatch = new_iri(), {"key": "customer", "dedupKey": new_iri()}
    holder, pid = begin(service, route, name, dispatch=dispatch)
    release(service, f"{name}-next")
    following = service.http.submit(route, {"name": f"{name}-next", "dispatch": dispatch})
    assert following["execution"]["waitingFor"] == "limit"
    if fate == "crashes":
        os.kill(pid, signal.SIGKILL)
    else:
        request_cancel(service, holder)
    assert outcome(service, holder) == (ERRORS[fate], 1)
    assert outcome(service, following) == ("Completed", 1)


@pytest.mark.parametrize("fate", ["expires", "is canceled"])
def test_a_dedup_key_and_a_slot_are_free_again_when_their_waiting_holder(service, fate):
    http, name = service.http, new_iri()
    release(service, name)

    def submit(**dispatch):
        return http.submit("/keyed", {"name": name, "dispatch": {"key": name, **dispatch}})

    with paused(service, "KeyedAction"):
        holder = submit(dedupKey=name, **({"expires": soon()} if fate == "expires" else {}))
        behind = submit()
        if fate == "is canceled":
            request_cancel(service, holder)
        assert outcome(service, holder) == (ERRORS[fate], 0)
    assert outcome(service, behind) == ("Completed", 1)
    assert outcome(service, submit(dedupKey=name)) == ("Completed", 1)


def test_a_retry_and_the_action_that_took_its_dedup_key_both_run(service):
    dispatch = {"dedupKey": new_iri()}
    first, _ = begin(service, "/flaky", "flaky", dispatch=dispatch)
    with paused(service, "FlakyAction"):
        second = service.http.submit("/flaky", {"name": "flaky", "dispatch": dispatch})
        release(service, "flaky")
        service.http.until(first, lambda _, data: "error" in data)
    assert [outcome(service, each) for each in (first, second)] == [("Completed", 2)] * 2
    assert len(journal(service, "flaky")) == 4


@pytest.mark.parametrize("by", ["@id", "dedupKey"])
def test_fifty_clients_that_submit_the_same_at_once_make_one_action(service, by):
    name, together = new_iri(), threading.Barrier(50)
    body = {"name": name} | ({"@id": name} if by == "@id" else {"dispatch": {by: name}})

    def submit(_):
        together.wait()
        return service.http.submit("/job", body)

    with paused(service, "JobAction"), ThreadPoolExecutor(50) as clients:
        answers = list(clients.map(submit, range(50)))
    release(service, name)
    assert len({answer["execution"]["id"] for answer in answers}) == 1
    assert sum(answer["execution"].get("duplicate", False) for answer in answers) == 49
    assert outcome(service, answers[0]) == ("Completed", 1)
    assert len(journal(service, name)) == 1


def test_a_failed_dependency_fails_all_that_were_to_run_after_it(service):
    http = service.http
    failing, _ = begin(service, "/job", "dependency", fails=True)
    fine = http.submit("/job")
    joining = http.submit("/job", {"dispatch": {"after": [fine["@id"], failing["@id"]]}})
    further = http.submit("/job", {"dispatch": {"after": [joining["@id"]]}})
    release(service, "dependency")
    assert status(http.finished(failing)) == "Failed"
    late = http.submit("/job", {"dispatch": {"after": [failing["@id"]]}})
    assert {outcome(service, each) for each in (joining, further, late)} == {
        ("DependencyFailed", 0)
    }


def test_a_deferred_parent_runs_again_and_sees_its_failed_child(service):
    done = service.http.run("/fan-out")
    assert done.get("result") == ["CompletedActionStatus", "FailedActionStatus"]
