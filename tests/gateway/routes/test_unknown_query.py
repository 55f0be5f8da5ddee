"""A request that changes something never ignores a query parameter."""

import pytest

from tests.docs.manual import ROOT


@pytest.fixture(scope="module")
def http(serve_for_module):
    return serve_for_module(ROOT / "workers/examples/tasks.py").http


def refused(answer):
    assert answer.status_code == 422, answer.text
    return [fault["pointer"] for fault in answer.json()["errors"]]


def test_a_queue_is_not_paused(http):
    assert refused(http.post("/queues/CountAction/pause?for=60")) == ["/for"]
    assert not http.get("/queues/CountAction").json()["paused"]


def test_a_schedule_is_neither_made_nor_removed(http):
    body = {"cron": "0 3 1 1 *", "action": {"@type": "CountAction", "name": "ada"}}
    assert refused(http.put("/schedules/yearly?times=1", json=body)) == ["/times"]
    assert http.put("/schedules/yearly", json=body).status_code == 201
    assert refused(http.delete("/schedules/yearly?dry_run=true")) == ["/dry_run"]
    assert http.delete("/schedules/yearly").status_code == 204


def test_an_action_is_not_changed_canceled_or_removed(http):
    action = http.submit("/counts/ada", {"dispatch": {"delay": 3600}})
    url = action["execution"]["url"]
    assert refused(http.patch(f"{url}?delay=0", json={"dispatch": {}})) == ["/delay"]
    assert "did you mean 'force'?" in http.post(f"{url}/cancel?forse=true").json()["detail"]
    assert http.post(f"{url}/cancel").status_code == 200
    assert refused(http.delete(f"{url}?dry_run=true")) == ["/dry_run"]
    assert http.get(url).status_code == 200
