import random
import time

import pytest

from tests.faults.watching import TASKS, begin, journal, outcome
from tests.pool.talk import release, request_cancel
from tests.support.service import FINAL, is_running, wait_until


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(TASKS, "--workers", 1)


def test_a_cancel_that_races_the_ending_gives_one_final_status_and_spares_the_next(service):
    http, chance = service.http, random.Random(1)
    for _ in range(60):
        pair = [{"@type": "JobAction", "seconds": 0.005}] * 2
        raced, following = http.submit("/actions", pair)
        time.sleep(chance.uniform(0, 0.012))
        answer = http.post(raced["execution"]["url"] + "/cancel")
        assert outcome(service, following) == ("Completed", 1)
        events = list(http.events(raced))
        [final] = [data["actionStatus"] for *_, data in events if data["actionStatus"] in FINAL]
        assert http.current(raced)["actionStatus"] == final
        assert (answer.status_code, final.removesuffix("ActionStatus")) in {
            (200, "Canceled"),
            (202, "Canceled"),
            (202, "Completed"),
            (409, "Completed"),
        }


def test_the_next_action_waits_for_the_cancel_callbacks_of_the_last(service):
    canceled, pid = begin(service, "/untidy", "untidy")
    release(service, "untidy")
    following = service.http.submit("/job", {"name": "untidy"})
    request_cancel(service, canceled)
    assert outcome(service, following) == ("Completed", 1)
    assert journal(service, "untidy") == [str(pid), "tidied", str(pid)]


def test_a_cancel_outlasts_a_restart_of_the_broker(start_cluster):
    cluster = start_cluster()
    cluster.add_pool(TASKS, "--workers", 1)
    action, pid = begin(cluster, "/job", "deaf")
    request_cancel(cluster, action)
    cluster.broker.kill()
    assert is_running(pid)
    cluster.broker.start()
    wait_until(lambda: not is_running(pid), what="the kill")
    assert outcome(cluster, action) == ("Canceled", 1)
