from pathlib import Path

import pytest

from tests.pool.talk import cancel, release, request_cancel, start, status
from tests.support.service import is_running


def worker_pid(service):
    return service.http.run("/echo")["result"]["pid"]


def test_cancel_stops_a_handler_stuck_in_native_code_and_its_children(service):
    action, facts = start(service, "/stuck", "native")
    assert all(map(is_running, facts["pids"]))
    assert cancel(service, action) == "Canceled"
    assert not any(map(is_running, facts["pids"]))
    assert not Path(facts["scratch"]).exists()
    assert worker_pid(service) != facts["pids"][0]


def test_cancel_kills_the_attempts_children_and_spares_those_of_setup(service):
    action, facts = start(service, "/operate", "polite")
    assert cancel(service, action) == "Canceled"
    assert not any(map(is_running, facts["children"]))
    assert is_running(facts["helper"])
    assert worker_pid(service) == facts["pid"]
    assert not (service.folder / "polite.failed").exists()


@pytest.mark.parametrize("route", ["threaded", "awaiting"])
def test_cancel_leaves_concurrent_neighbours_alone(service, route):
    started = [start(service, f"/{route}", f"{route}-{number}") for number in range(3)]
    assert len({facts["pid"] for _, facts in started}) == 1
    for place in (1, 0, 0):
        action, facts = started.pop(place)
        assert cancel(service, action) == "Canceled"
        assert not any(map(is_running, facts["children"]))
        for neighbour, theirs in started:
            assert status(service.http.current(neighbour)) == "Active"
            assert all(map(is_running, theirs["children"]))


def test_cancel_reaches_a_coroutine_under_a_plain_decorator(service):
    action, pid = start(service, "/decorated", "decorated")
    assert cancel(service, action) == "Canceled"
    assert worker_pid(service) == pid


def test_a_cancel_that_breaks_a_shared_process_pool_fails_no_later_action(service):
    action, member = start(service, "/pooled", "pooled", seconds=600)
    assert cancel(service, action) == "Canceled"
    assert not is_running(member)
    assert status(service.http.run("/pooled", {"name": "later"})) == "Completed"


def test_callbacks_run_beside_a_busy_handler_even_if_one_raises(service):
    action, _ = start(service, "/callback", "callback")
    assert cancel(service, action) == "Canceled"


def test_a_handler_that_never_saw_the_request_completes(service):
    action, _ = start(service, "/gated", "blind")
    request_cancel(service, action)
    release(service, "blind")
    assert status(service.http.finished(action)) == "Completed"


def test_a_handler_that_saw_the_request_and_returned_is_canceled(service):
    action, _ = start(service, "/polling", "polling")
    assert cancel(service, action) == "Canceled"
    assert status(service.http.run("/echo")) == "Completed"


def test_a_veto_keeps_the_work_going_until_a_later_request(service):
    action, facts = start(service, "/operate", "stubborn")
    (veto := service.folder / "stubborn.veto").touch()
    request_cancel(service, action)
    refused = service.http.until(action, lambda _, data: "cancelRefused" in data["execution"])
    assert "not while writing" in str(refused["execution"]["cancelRefused"])
    assert all(map(is_running, facts["children"]))
    veto.unlink()
    assert cancel(service, action) == "Canceled"


def test_force_passes_a_veto(service):
    action, facts = start(service, "/operate", "forced")
    (service.folder / "forced.veto").touch()
    assert cancel(service, action, force="true") == "Canceled"
    assert not any(map(is_running, facts["children"]))
