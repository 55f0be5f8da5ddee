"""Very many children, or very large ones, neither fill the broker's memory nor hold it up."""

import json
import re
import resource
import sys
from pathlib import Path

import pytest

from actiond.model.limits import MIB
from tests.support.service import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps and reads Linux's memory")

TASKS = Path(__file__).with_name("large_work_tasks.py")
MAX_CHILDREN = 5_000
HELD = {"@type": "HeldAction"}


@pytest.fixture(scope="module")
def capped(serve_for_module):
    service = serve_for_module(TASKS, "--workers", 2, "--max-children", MAX_CHILDREN)
    service.http.post("/queues/HeldAction/pause").raise_for_status()
    service.broker = service.part("broker")
    service.broker.rlimit(resource.RLIMIT_DATA, (512 * MIB, 512 * MIB))
    return service


@pytest.fixture
def http(capped):
    yield capped.http
    assert capped.part("broker") == capped.broker, capped.log
    status = Path(f"/proc/{capped.broker.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 < 150 * MIB


def held(http, count="waiting"):
    return http.get("/queues/HeldAction").json()[count]


def is_served_midway(http, count, end):
    """Whether another action runs from start to end while the count is on its way to `end`."""
    start = end - MAX_CHILDREN
    wait_until(lambda: held(http, count) > start)
    assert http.run("/parts", {})["result"] == "x"
    midway = held(http, count) < end
    wait_until(lambda: held(http, count) == end)
    return midway


def test_repeats_in_after_are_refused(http):
    large = http.run("/parts", {"size": 900_000})["@id"]
    for repeats, cause in ((2_000, "1000"), (1_000, "must list")):
        refusal = http.post("/parts", json={"dispatch": {"after": [large] * repeats}})
        assert refusal.status_code == 422
        assert cause in refusal.text


def test_a_fan_in_of_large_results_takes_little_memory(http):
    child = {"@type": "PartAction", "size": 900_000}
    assert http.run("/parents", {"count": 300, "child": child})["result"] == [900_000] * 300


def test_others_are_served_while_children_are_queued_canceled_and_retried(http):
    parent = http.submit("/parents", {"count": MAX_CHILDREN, "child": HELD})
    assert is_served_midway(http, "waiting", MAX_CHILDREN)
    wait_until(lambda: http.current(parent)["execution"].get("waitingFor") == "actions")
    execution = http.current(parent)["execution"]
    assert (len(execution["next"]), execution["nextCount"]) == (1_000, MAX_CHILDREN)

    http.submit(f"{execution['url']}/cancel")
    assert is_served_midway(http, "canceled", MAX_CHILDREN)
    assert held(http) == 0

    http.post(f"{execution['url']}/retry").raise_for_status()
    assert is_served_midway(http, "waiting", MAX_CHILDREN)


def test_too_many_children_fail_their_parent_and_none_is_queued(http):
    before = held(http)
    error = http.run("/parents", {"count": MAX_CHILDREN + 1, "child": HELD})["error"]
    assert error["name"] == "TooManyChildren"
    assert "5000 (--max-children)" in error["description"]
    assert held(http) == before


def test_a_huge_next_action_raises_in_the_handler(http):
    before = held(http)
    assert "--max-action-size" in http.run("/large-next", {"size": 100_000_000})["result"]
    assert held(http) == before


def test_events_list_each_child_once(http):
    parent = http.run("/steps", {"count": 400})
    events = [data for _, _, data in http.events(parent, headers={"Last-Event-ID": "0"})]
    listed = [iri for each in events[:-1] for iri in each.get("execution", {}).get("next", [])]
    assert len(listed) == 400
    assert listed == parent["execution"]["next"]
    assert len(json.dumps(events)) < 2 * MIB
