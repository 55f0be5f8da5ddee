from tests.gateway.test_permissions import client_with, keys
from tests.service.test_serve import TASKS, refusal
from tests.support.postgres import needs_postgres
from tests.support.service import Part


@needs_postgres
def test_a_sqlite_store_is_copied_to_postgres_and_carries_on_there(serve, postgres, tmp_path):
    url = postgres.new_database()
    key = keys(tmp_path, "create", "ada", "--role", "operator").strip()
    service = serve(TASKS)
    http = client_with(service, key)
    upload = http.post("/blobs", content=b"bytes").json()
    done = http.run("/counts/ada", {"@id": "urn:done", "steps": 0, "shop:note": "\u0000é"})
    events = list(http.events(done))
    http.post("/queues/CountAction/pause")
    waiting = http.submit("/counts/bob", {"steps": 0})
    dependant = http.submit("/counts/eve", {"steps": 0, "dispatch": {"after": [waiting["@id"]]}})
    delayed = http.submit("/counts/max", {"dispatch": {"delay": 3600, "dedupKey": "k"}})
    http.put(
        "/schedules/daily",
        json={"cron": "0 3 1 1 *", "action": {"@type": "CountAction", "name": "x"}},
    )
    schedules = http.get("/schedules").json()
    assert "another broker holds" in refusal(tmp_path, "store", "copy", ".actiond", url)
    service.stop()

    copy = Part(tmp_path, "store", "copy", ".actiond", url)
    assert (copy.process.wait(), copy.log) == (0, "Copied 4 actions.\n")
    assert "already in use" in refusal(tmp_path, "store", "copy", ".actiond", url)
    later_key = keys(tmp_path, "create", "bob", "--store", url).strip()

    service = serve(TASKS, "--store", url)
    http = client_with(service, key)
    client_with(service, later_key).close()
    client_with(service, keys(tmp_path, "create", "eve").strip()).close()
    assert list(http.events(done)) == events
    assert http.get("/schedules").json() == schedules
    assert http.get(upload["contentUrl"]).content == b"bytes"
    assert http.submit("/counts/x", {"dispatch": {"dedupKey": "k"}})["@id"] == delayed["@id"]
    assert http.current(waiting)["execution"]["waitingFor"] == "resume"
    http.post("/queues/CountAction/resume")
    assert http.finished(dependant)["result"] == {"counted": 0}
    assert http.get("/queues/CountAction").json()["completed"] == 3
