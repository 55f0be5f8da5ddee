"""Holds many event streams open on plain sockets, and times one event to all of them."""

import resource
import selectors
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.load import TEXT
from benchmarks.running import TIMEOUT_SECONDS, Server


def allow_many_sockets() -> None:
    """Call this before starting a server, which inherits the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))


@contextmanager
def subscribed(server: Server, paths: list[str]) -> Iterator[list[socket.socket]]:
    with ExitStack() as stack:
        streams = []
        for path in paths:
            stream = socket.create_connection(("127.0.0.1", server.port), TIMEOUT_SECONDS)
            streams.append(stack.enter_context(stream))
            stream.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        for stream in streams:
            answer = stream.recv(65536)
            assert answer.startswith(b"HTTP/1.1 200"), answer[:300]
            stream.setblocking(False)
        yield streams


def is_open(stream: socket.socket) -> bool:
    received = b""
    try:
        while more := stream.recv(65536):
            received += more
    except BlockingIOError:
        return not received.endswith(b"\r\n0\r\n\r\n")
    return False


def fan_out_seconds(server: Server, streams: list[socket.socket]) -> float:
    """Time from the start of a POST until every stream has shown its event."""
    mark = uuid.uuid4().hex
    with selectors.DefaultSelector() as waiting:
        for stream in streams:
            waiting.register(stream, selectors.EVENT_READ, (stream, bytearray()))
        start = time.perf_counter()
        server.call("POST", "/echo", {"number": 0, "text": TEXT[len(mark) :] + mark})
        while waiting.get_map():
            assert time.perf_counter() - start < TIMEOUT_SECONDS, "a subscriber missed the event"
            for key, _ in waiting.select(1):
                stream, received = key.data
                more = stream.recv(65536)
                assert more, "a stream closed"
                received += more
                if mark.encode() in received:
                    waiting.unregister(stream)
        return time.perf_counter() - start
