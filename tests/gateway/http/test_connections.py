"""Requests that share a connection, and the limits on them."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from http.client import HTTPResponse

import pytest
import uvicorn
import uvloop
from uvicorn.server import ServerState

from actiond.gateway.http.responses import JsonText
from actiond.gateway.http.uvicorn_limits import MAX_HEAD, HttpProtocol
from tests.support.service import Http, free_port, wait_until

IDLE_SECONDS = 0.2


def post(number, headers=""):
    body = json.dumps({"identifier": number})
    head = f"POST /echo HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return json.loads(response.read())


def test_pipelined_requests_are_answered_in_order(service):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(post(0))
        assert answer(connection)["identifier"] == 0
        connection.sendall(
            post(1, "Prefer: wait=20\r\n") + post(2) + post(3, "Connection: close\r\n")
        )
        _, *answers = connection.makefile(newline="").read().split("HTTP/1.1 ")
    assert [json.loads(each.partition("\r\n\r\n")[2])["identifier"] for each in answers] == [
        1,
        2,
        3,
    ]


def test_a_body_may_wait_to_be_asked_for(service):
    head, gap, body = post(7, "Expect: 100-continue\r\n").partition(b"\r\n\r\n")
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(head + gap)
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert answer(connection)["identifier"] == 7


async def sleeper(scope, receive, send):
    await asyncio.sleep(float(scope["path"][1:]))
    await JsonText("{}")(scope, receive, send)


@asynccontextmanager
async def connected(app=sleeper):
    config = uvicorn.Config(app, log_config=None, timeout_keep_alive=IDLE_SECONDS)
    state, (ours, theirs) = ServerState(), socket.socketpair()
    loop = asyncio.get_running_loop()
    await loop.connect_accepted_socket(lambda: HttpProtocol(config, state, {}), theirs)
    reader, writer = await asyncio.open_connection(sock=ours)
    async with asyncio.timeout(30):
        yield state, reader, writer
    writer.close()


def test_a_connection_is_closed_only_once_it_has_been_idle():
    async def run():
        async with connected() as (_, reader, writer):
            start = time.monotonic()
            writer.write(b"GET /0 HTTP/1.1\r\n\r\nGET /0 HTTP/1.1\r\n\r\n")
            await reader.readuntil(b"{}")
            await reader.readuntil(b"{}")
            writer.write(b"GET /%f HTTP/1.1\r\n\r\n" % (2 * IDLE_SECONDS))
            await reader.readuntil(b"{}")
            assert await reader.read() == b""
            assert time.monotonic() - start > 2.9 * IDLE_SECONDS

    uvloop.run(run())


@pytest.mark.parametrize("sent", [b"", b"GET /0 HTTP/1.1\r\nHo"])
def test_a_connection_that_never_makes_a_request_is_closed(sent):
    async def run():
        async with connected() as (_, reader, writer):
            writer.write(sent)
            assert await reader.read() == b""

    uvloop.run(run())


@pytest.mark.parametrize("pipelined", [False, True])
@pytest.mark.parametrize("left_behind", ["variable", "cancellation"])
def test_nothing_passes_from_one_request_to_the_next(pipelined, left_behind):
    caller, found = ContextVar("caller", default=None), []

    async def untidy(scope, receive, send):
        task = asyncio.current_task()
        found.append((caller.get(), task.cancelling()))
        if left_behind == "variable":
            caller.set("ada")
        else:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(0)
        await JsonText("{}")(scope, receive, send)

    async def run():
        async with connected(untidy) as (_, reader, writer):
            for count in [3] if pipelined else [1, 1, 1]:
                writer.write(b"GET / HTTP/1.1\r\n\r\n" * count)
                for _ in range(count):
                    await reader.readuntil(b"{}")

    uvloop.run(run())
    assert found == [(None, 0)] * 3


def test_requests_that_wait_their_turn_do_not_pile_up():
    request, count, waiting = b"GET / HTTP/1.1\r\nA: %b\r\n\r\n" % (b"a" * 1000), 3000, []

    async def run():
        async def reading(scope, receive, send):
            await receive()
            await asyncio.sleep(0)
            waiting.extend(len(each.pipeline) for each in state.connections)
            await JsonText("{}")(scope, receive, send)

        async with connected(reading) as (state, reader, writer):
            writer.write(request * count)
            for _ in range(count):
                await reader.readuntil(b"{}")

    uvloop.run(run())
    assert max(waiting) < count / 3


def test_a_stream_with_a_request_behind_it_learns_that_its_client_has_gone():
    async def run():
        started, told = asyncio.Event(), asyncio.Event()

        async def stream(scope, receive, send):
            started.set()
            while (await receive())["type"] != "http.disconnect":
                pass
            told.set()

        async with connected(stream) as (state, _, writer):
            writer.write(b"GET / HTTP/1.1\r\n\r\n" * 2)
            await started.wait()
            next(iter(state.connections)).transport.abort()  # A failed write does the same.
            await told.wait()

    uvloop.run(run())


@pytest.mark.parametrize(
    ("start", "piece", "status"),
    [
        (b"GET /", b"a", 414),
        (b"GET / HTTP/1.1\r\nCookie: ", b"a", 431),
        (b"GET / HTTP/1.1\r\n", b"a: b\r\n", 431),
        (b"POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n", b"a: b\r\n", 431),
    ],
    ids=["url", "one header", "many headers", "trailers"],
)
def test_a_head_that_does_not_end_is_refused(service, start, piece, status):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        with suppress(ConnectionError):
            connection.sendall(start + piece * (2 * MAX_HEAD // len(piece)))
        refusal = answer(connection)
    assert refusal["status"] == status and str(MAX_HEAD) in refusal["detail"]


def test_each_request_may_have_a_head_up_to_the_limit(service):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        for number in range(3):
            connection.sendall(post(number, f"Cookie: {'a' * (MAX_HEAD - 100)}\r\n"))
            assert answer(connection)["identifier"] == number


def test_a_gateway_takes_more_streams_than_its_shell_allows_files(start_cluster):
    port = free_port()
    gateway = f"-m actiond.cli gateway --broker {start_cluster().url} --port {port}"
    with ExitStack() as stack:
        command = ["sh", "-c", f'ulimit -Sn 64 && exec "$0" {gateway}', sys.executable]
        stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        http = stack.enter_context(Http(port))
        wait_until(lambda: http.answers("/readyz"))
        for _ in range(80):
            assert stack.enter_context(http.stream("GET", "/events")).status_code == 200
