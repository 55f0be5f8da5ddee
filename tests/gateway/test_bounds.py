"""One client's streams and bodies leave room for the others."""

import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse
from pathlib import Path

import pytest

from actiond.model.limits import MIB
from tests.gateway.checks import TASKS, problem
from tests.support.service import Http, wait_until

KEY = {"Authorization": "Bearer " + "k" * 32}
ECHO = {"@type": "EchoAction"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")


@pytest.fixture(scope="module")
def roomy(serve_for_module):
    return serve_for_module(TASKS, "--workers", 1)


@pytest.fixture(scope="module")
def tight(serve_for_module):
    limits = ("--body-timeout", 1, "--max-streams", 40, "--max-values", 1000)
    service = serve_for_module(TASKS, "--workers", 1, "--api-key", "k" * 32, *limits)
    service.http.headers.update(KEY)
    return service


@pytest.fixture
def send():
    """`send(service, line, headers, body)` sends a request, and leaves its connection open."""
    with ExitStack() as stack:

        def send(service, line, headers=None, body=b""):
            connection = socket.create_connection(("127.0.0.1", service.port), timeout=30)
            fields = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
            head = f"{line} HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n"
            stack.enter_context(connection).sendall(head.encode() + body)
            return connection

        yield send


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    response.fp.close()
    response.fp = None
    return response


def peak_memory(service):
    status = Path(f"/proc/{service.part('gateway').pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


def no_streams(service):
    wait_until(lambda: "actiond_open_streams 0.0" in service.http.get("/metrics").text)


def test_the_tokens_of_an_action_share_twenty_streams_and_waits(tight, send, gate):
    action = tight.http.submit("/gates", {"opens": str(gate)})
    url, token = action["execution"]["url"], action["execution"]["token"]
    streams = [send(tight, f"GET {url}/events?token={token}") for _ in range(19)]
    assert {answer(each).status for each in streams} == {200}
    wait_until(lambda: tight.http.current(action)["execution"]["token"] != token)
    newer = tight.http.current(action)["execution"]["token"]

    def status(path, headers=None):
        with send(tight, f"GET {path}?token={newer}", headers) as connection:
            return answer(connection).status

    with send(tight, f"GET {url}?token={token}", {"Prefer": "wait=200"}):
        wait_until(lambda: status(url, {"Prefer": "wait=0.01"}) == 429)
        assert status(f"{url}/events") == 429
        assert status(url) == 200
    wait_until(lambda: status(f"{url}/events") == 200)


def test_the_last_streams_are_kept_for_owners_that_hold_few(tight, send):
    no_streams(tight)
    other = {"Authorization": f"Bearer {create_key(tight)}"}
    wait_until(lambda: tight.http.get("/actions", headers=other).status_code == 200)
    assert [answer(send(tight, "GET /events", KEY)).status for _ in range(37)] == [200] * 36 + [429]
    assert [answer(send(tight, "GET /events", other)).status for _ in range(5)] == [200] * 4 + [503]


def create_key(service):
    command = [sys.executable, "-m", "actiond.cli", "keys", "create", "other"]
    return subprocess.check_output(command, cwd=service.folder, text=True).strip()


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("POST /echo", "application/json"),
        ("PUT /schedules/nightly", "application/json"),
        ("POST /blobs", "image/png"),
        ("POST /measures", "multipart/form-data; boundary=b"),
    ],
)
def test_a_silent_body_is_a_408(tight, send, line, kind):
    headers = KEY | {"Content-Length": 100, "Content-Type": kind}
    connection = send(tight, line, headers, b"--b")
    reply = connection.makefile().read()
    assert reply.startswith("HTTP/1.1 408") and "--body-timeout" in reply


@pytest.mark.parametrize("padding", [0, 30_000])
def test_values_are_limited_but_commas_in_text_are_not(tight, padding):
    def batch(values):
        return [ECHO | {"text": "," * padding, "object": values}] * 10

    assert tight.http.post("/actions", json=batch('",' * 200)).status_code == 202
    refusal = tight.http.post("/actions", json=batch([0] * 200))
    assert "--max-values" in problem(refusal, 413)["detail"]


@on_linux
def test_stalled_bodies_take_bounded_memory_and_give_way(roomy, send):
    body = b"[" + b" " * (15 * MIB)
    stalled = [send(roomy, "POST /actions", {"Content-Length": 16 * MIB}, body) for _ in range(61)]
    stalled += [
        send(roomy, "POST /echo", {"Content-Length": MIB}, b" " * (MIB - 1)) for _ in range(60)
    ]
    assert roomy.http.run("/echo", {"text": "a"})["result"] == {"text": "a"}
    assert roomy.http.post("/echo", json={"text": "a" * 500_000}).status_code == 202
    refusal = answer(stalled[30])
    assert (refusal.status, refusal.headers["retry-after"]) == (503, "1")
    assert peak_memory(roomy) < 200 * MIB


@on_linux
def test_dense_batches_take_bounded_memory_and_let_other_requests_through(roomy):
    # The last action is invalid, so that each batch is parsed in full but is not stored.
    dense = compact([ECHO | {"object": [{}] * 2_000, "text": "a" * 9_000}] * 999 + [0])
    too_dense = compact([ECHO | {"object": [{}] * 340_000}] * 15)

    def post(body):
        with Http(roomy.port) as http:
            return http.post("/actions", content=body).status_code

    with ThreadPoolExecutor() as background:
        posts = [background.submit(post, body) for body in (dense, too_dense, dense)]
        served = 0
        while not all(each.done() for each in posts):
            roomy.http.submit("/echo")
            served += 1
    assert [each.result() for each in posts] == [422, 413, 422]
    assert served > 30
    assert peak_memory(roomy) < 250 * MIB


def test_a_full_batch_and_a_full_action_of_numbers_pass(roomy):
    batch = [ECHO | {"identifier": number, "object": [0.5] * 500} for number in range(1000)]
    stored = roomy.http.submit("/actions", batch)
    assert [each["identifier"] for each in stored] == list(range(1000))
    action = compact(ECHO | {"object": [0] * 520_000})
    assert roomy.http.post("/actions", content=action).status_code == 202


@pytest.mark.parametrize("end", ["", ",]", " {}]", "] x", ',{"a":}]'])
def test_a_fault_in_a_large_batch_is_placed(roomy, end):
    text = json.dumps([ECHO | {"text": "a" * 100_000}] * 3)[:-1] + end
    detail = problem(roomy.http.post("/actions", content=text), 400)["detail"]
    assert len(text) - len(end) <= int(re.search(r"char (\d+)", detail)[1]) <= len(text)
