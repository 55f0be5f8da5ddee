from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gateway.checks import TASKS, frames, new_iri, problem, statuses, stored_frames
from tests.support.service import wait_until


@pytest.fixture
def cluster(start_cluster):
    started = start_cluster(gateway_options=("--max-streams", 3))
    started.add_pool(TASKS, "--workers", 1)
    return started


def hold_a_submit(http, background, gate):
    """A running action whose submit is still waiting for it, and that submit's future."""
    iri = new_iri()
    body = {"@id": iri, "opens": str(gate)}
    held = background.submit(http.post, "/gates", json=body, headers={"Prefer": "wait=50"})
    [action] = wait_until(lambda: http.get(f"/actions?id={iri}").json()["itemListElement"])
    http.until(action, lambda _, data: data["actionStatus"] == "ActiveActionStatus")
    return action, held


def test_requests_waits_and_streams_outlast_a_broker_restart(cluster, gate):
    http = cluster.http
    with ThreadPoolExecutor() as background:
        action, held = hold_a_submit(http, background, gate)
        url = action["execution"]["eventsUrl"]
        with http.stream("GET", url) as stream, http.stream("GET", "/events/queues") as figures:
            cluster.broker.kill()
            sent_meanwhile = background.submit(http.run, "/echo")
            gate.touch()
            cluster.broker.start()
            events = stored_frames(stream)
            totals = (
                sum(queue["completed"] for queue in change["data"])
                for change in frames(figures.iter_lines())
            )
            assert 2 in totals
    assert events == stored_frames(http.get(url))
    assert statuses(events)[-1] == "CompletedActionStatus"
    assert held.result().status_code == 200
    assert sent_meanwhile.result()["actionStatus"] == "CompletedActionStatus"


def test_a_long_outage_is_a_503_except_for_what_was_accepted_and_heals(cluster, gate):
    http = cluster.http
    with ThreadPoolExecutor() as background:
        action, held = hold_a_submit(http, background, gate)
        with http.stream("GET", action["execution"]["eventsUrl"]) as stream:
            cluster.broker.kill()
            for response in (http.post("/echo"), http.get("/readyz"), http.get("/events")):
                problem(response, 503)
                assert response.headers["retry-after"]
            assert held.result().status_code == 202
            assert http.answers("/healthz")
            cluster.broker.start()
            gate.touch()
            assert statuses(stored_frames(stream))[-1] == "CompletedActionStatus"
    assert http.run("/echo")["actionStatus"] == "CompletedActionStatus"


def test_streams_are_limited_and_with_waits_end_cleanly_at_shutdown(cluster, gate):
    http = cluster.http
    with ThreadPoolExecutor() as background:
        action, held = hold_a_submit(http, background, gate)

        def opened(path):
            response = http.send(http.build_request("GET", path), stream=True)
            return response if response.status_code == 200 else response.close()

        paths = (action["execution"]["eventsUrl"], "/events", "/events/queues")
        streams = [wait_until(lambda path=path: opened(path)) for path in paths]
        assert "--max-streams" in problem(http.get("/events"), 503)["detail"]
        assert cluster.gateway.stop() == 0
    assert held.result().status_code == 202
    assert held.result().json()["actionStatus"] == "ActiveActionStatus"
    assert all(stream.read() for stream in streams)  # httpx raises if one was cut off
