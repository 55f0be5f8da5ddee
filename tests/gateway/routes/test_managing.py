import pytest

from tests.support.service import wait_until

TASKS = """
import os
from actiond import Context, File, action

@action()
def fussy(name: str, object: File | None = None) -> str:
    return open(name).read()

@action()
def idle(ctx: Context) -> None:
    ctx.sleep(600)

@action(cron="0 3 * * *", timezone="Europe/Paris")
def nightly() -> None: ...
"""


@pytest.fixture(scope="module")
def service(serve_for_module, tmp_path_factory):
    tasks = tmp_path_factory.mktemp("tasks") / "managed.py"
    tasks.write_text(TASKS)
    return serve_for_module(tasks, "--workers", 2, "--max-waiting", 3)


@pytest.fixture
def http(service):
    return service.http


def pointers(response):
    assert response.status_code == 422, response.text
    return {fault["pointer"] for fault in response.json()["errors"]}


def test_a_retry_is_one_copy(service, http):
    failed = http.run("/fussy", {"name": "late.txt"})
    (service.folder / "late.txt").write_text("here now")
    url = failed["execution"]["url"] + "/retry"
    copy = http.post(url, headers={"Prefer": "wait=30"}).json()
    assert (copy["result"], copy["execution"]["retryOf"]) == ("here now", failed["@id"])
    again = http.post(url).json()
    assert (again["@id"], again["execution"]["duplicate"]) == (copy["@id"], True)
    failed["execution"]["retriedAs"] = copy["@id"]
    assert http.current(failed) == failed
    assert http.post(copy["execution"]["url"] + "/retry").status_code == 409


def test_patch_changes_the_dispatch_of_a_waiting_action_only(http):
    action = http.submit("/nightly", {"dispatch": {"delay": 600, "priority": 1}})
    url = action["execution"]["url"]
    assert pointers(http.patch(url, json={"dispatch": {"priorty": 2}})) == {"/dispatch/priorty"}
    assert pointers(http.patch(url, json={"dispatch": {}, "name": "x"})) == {"/name"}
    assert http.patch(url, json={"dispatch": {"delay": None}}).json()["dispatch"] == {"priority": 1}
    assert http.finished(action)["actionStatus"] == "CompletedActionStatus"
    assert http.patch(url, json={"dispatch": {"priority": 2}}).status_code == 409


def test_delete_removes_a_finished_action_with_its_files(service, http):
    action = http.run("/fussy", data={"name": "none"}, files={"object": ("a.txt", b"text")})
    url, file_url = action["execution"]["url"], action["object"]["contentUrl"]
    [path] = service.folder.glob(f".actiond/blobs/*/{file_url.rpartition('/')[2]}")
    assert http.delete(url).status_code == 204
    assert [http.get(each).status_code for each in (url, url + "/events", file_url)] == [404] * 3
    wait_until(lambda: not path.exists())


def test_a_declared_queue_accepts_up_to_its_limit_and_is_forgotten_when_empty(http):
    template = {"@type": "LaterAction", "name-input": "required", "target": "/later"}
    assert pointers(http.put("/queues/OtherAction", json=template)) == {"/@type"}
    assert [http.put("/queues/LaterAction", json=template).status_code for _ in "12"] == [201, 200]
    assert pointers(http.post("/later")) == {"/name"}
    actions = [http.submit("/later", {"name": "x"}) for _ in range(3)]
    full = http.post("/later", json={"name": "x"})
    assert (full.status_code, full.headers["retry-after"]) == (429, "1")
    assert "--max-waiting" in full.json()["detail"]
    assert http.delete("/queues/LaterAction").status_code == 409
    assert http.delete(actions[0]["execution"]["url"]).status_code == 409
    for action in actions:
        http.post(action["execution"]["url"] + "/cancel")
    assert http.delete("/queues/LaterAction").status_code == 204
    assert http.post("/later").status_code == 404
    assert http.delete("/queues/FussyAction").status_code == 409


def test_a_paused_queue_starts_nothing_and_pools_show_what_runs(http):
    assert http.post("/queues/IdleAction/pause").json()["paused"] is True
    action = http.submit("/idle")
    assert action["execution"]["waitingFor"] == "resume"
    http.post("/queues/IdleAction/resume")
    http.active(action)
    [pool] = http.get("/pools").json()
    running = [each["url"] for worker in pool["workers"] for each in worker["actions"]]
    assert running == [action["execution"]["url"]]
    http.post(action["execution"]["url"] + "/cancel")
    assert "IdleAction" in http.post("/queues/IdelAction/pause").json()["detail"]


def test_a_schedule_makes_its_actions_and_a_bad_one_names_every_fault(http):
    schedule = {"every": 0.05, "times": 2, "action": {"@type": "NightlyAction", "agent": "urn:t"}}
    assert [http.put("/schedules/twice", json=schedule).status_code for _ in "12"] == [201, 200]
    wait_until(lambda: "nextTime" not in http.get("/schedules").json()[1])
    assert len(http.get("/actions?agent=urn:t").json()["itemListElement"]) == 2
    assert [http.delete("/schedules/twice").status_code for _ in "12"] == [204, 404]
    assert http.delete("/schedules/NightlyAction").status_code == 409
    bad = {"cron": "61 * * * *", "timezone": "Paris", "times": 0, "evry": 1}
    assert pointers(http.put("/schedules/bad", json=bad)) == {f"/{key}" for key in [*bad, "action"]}
    invalid = {"every": 60, "action": {"@type": "FussyAction"}}
    assert pointers(http.put("/schedules/bad", json=invalid)) == {"/action/name"}
