import shutil
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.gateway.checks import STREAM, TASKS, frames, new_iri, problem, statuses, stored_frames
from tests.support.service import wait_until


@pytest.fixture
def cluster(start_cluster):
    started = start_cluster(gateway_options=("--max-streams", 3))
    started.add_pool(TASKS, "--workers", 1)
    return started


def hold_a_submit(http, background, gate):
    """Return a running action, and the future of the submit that still waits for it."""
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
        with http.stream("GET", url) as stream, http.stream("GET", "/events/queues") as stats:
            cluster.broker.kill()
            sent_meanwhile = background.submit(http.run, "/echo")
            gate.touch()
            cluster.broker.start()
            events = stored_frames(stream)
            totals = (
                sum(queue["completed"] for queue in change["data"])
                for change in frames(stats.iter_lines())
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
            events = http.get("/events", headers={"Accept": "application/problem+json"})
            for response in (http.post("/echo"), http.get("/readyz"), events):
                problem(response, 503)
                assert response.headers["retry-after"]
            for path in (action["execution"]["eventsUrl"], "/events", "/events/queues"):
                assert http.get(path).text == "retry: 1000\n: the broker does not answer\n"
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


def test_a_streamed_submit_counts_toward_the_limit_from_its_start(start_cluster):
    cluster = start_cluster(gateway_options=("--max-streams", 1))
    head = b"Accept: text/event-stream\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n"
    with socket.create_connection(("127.0.0.1", cluster.port), timeout=30) as first:
        first.sendall(b"POST /actions HTTP/1.1\r\n" + head)
        assert b"100 Continue" in first.recv(100)
        second = cluster.http.post("/actions", headers=STREAM)
        assert "--max-streams" in problem(second, 503)["detail"]
    wait_until(lambda: "actiond_open_streams 0.0" in cluster.http.get("/metrics").text)


def test_an_upload_that_outlasts_shutdown_is_a_503_and_leaves_nothing(start_cluster, tmp_path):
    cluster = start_cluster()
    with socket.create_connection(("127.0.0.1", cluster.port)) as connection:
        connection.sendall(b"POST /blobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\na")
        [partial] = wait_until(lambda: list(tmp_path.glob(f"**/??/{'?' * 32}")))
        assert cluster.gateway.stop() == 0
        assert connection.makefile().readline().startswith("HTTP/1.1 503")
    assert not partial.exists()


def test_when_the_store_loses_events_streams_reset_or_close(cluster, gate):
    http, data = cluster.http, cluster.folder / ".actiond"
    first, second, *_ = stored_frames(http.post("/echo", headers=STREAM))
    cluster.broker.kill()
    with closing(sqlite3.connect(next(data.glob("*.sqlite")))) as store, store:
        store.execute("UPDATE counters SET forgotten_event = ?", [second["id"]])
    cluster.broker.start()
    url = http.submit("/gates", {"opens": str(gate)})["execution"]["eventsUrl"]
    with (
        http.stream("GET", "/events", params={"after": first["id"]}) as everything,
        http.stream("GET", url) as one_action,
    ):
        events = frames(everything.iter_lines())
        reset, kept = next(events), next(events)
        assert (reset["event"], reset["id"]) == ("reset", second["id"])
        assert kept["data"]["actionStatus"] == "CompletedActionStatus"
        cluster.broker.kill()
        shutil.rmtree(data)
        cluster.broker.start()
        assert "reset" in (each.get("event") for each in events)
        assert "CompletedActionStatus" not in statuses(stored_frames(one_action))
