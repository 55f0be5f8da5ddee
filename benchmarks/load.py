"""A load generator light enough to share two cores with what it measures."""

import asyncio
import json
import socket
import time
from collections.abc import Iterator
from itertools import cycle, islice
from typing import cast

import httptools

TEXT = "x" * 274


def job(number: int) -> dict[str, int | str]:
    return {"number": number, "text": TEXT}


def request(number: int, headers: str = "") -> bytes:
    return post("/echo", job(number), headers)


def post(path: str, document: object, headers: str = "") -> bytes:
    body = json.dumps(document)
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{headers}"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


class _Connection(asyncio.Protocol):
    """Sends the next request as soon as the last is answered."""

    def __init__(self, requests: Iterator[bytes]) -> None:
        self._requests = requests
        self._parser = httptools.HttpResponseParser(self)
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._send_next()

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_message_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 300:
            self.done.set_exception(RuntimeError(f"a request got {status}"))
        else:
            self._send_next()

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.done.done():
            self.done.set_exception(exc or ConnectionError("the server hung up"))

    def _send_next(self) -> None:
        if following := next(self._requests, None):
            self._transport.write(following)
        else:
            self.done.set_result(None)
            self._transport.close()


async def send_all(port: int, requests: list[bytes], connections: int = 32) -> None:
    loop, pending = asyncio.get_running_loop(), iter(requests)
    opened = [
        await loop.create_connection(lambda: _Connection(pending), "127.0.0.1", port)
        for _ in range(connections)
    ]
    await asyncio.gather(*(connection.done for _, connection in opened))


class _KeepingConnection(_Connection):
    """Also keeps the body of each answer."""

    def __init__(self, requests: Iterator[bytes], bodies: list[bytes]) -> None:
        super().__init__(requests)
        self._bodies = bodies
        self._body = b""

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        self._bodies.append(self._body)
        self._body = b""
        super().on_message_complete()


async def answers_to_all(
    ports: list[int], requests: list[bytes], connections: int = 32
) -> list[bytes]:
    """Spread the connections evenly over the ports, and return the bodies in order of arrival."""
    loop, pending = asyncio.get_running_loop(), iter(requests)
    bodies: list[bytes] = []
    opened = [
        await loop.create_connection(lambda: _KeepingConnection(pending, bodies), "127.0.0.1", port)
        for port in islice(cycle(ports), connections)
    ]
    await asyncio.gather(*(connection.done for _, connection in opened))
    return bodies


class _Answer:
    def __init__(self) -> None:
        self.body = b""
        self.is_complete = False

    def on_body(self, part: bytes) -> None:
        self.body += part

    def on_message_complete(self) -> None:
        self.is_complete = True


def send_in_turn(port: int, requests: list[bytes]) -> list[tuple[float, bytes]]:
    """Return the seconds that each request took on one connection, and its answer's body."""
    answers = []
    with socket.create_connection(("127.0.0.1", port), timeout=45) as connection:
        for message in requests:
            parser = httptools.HttpResponseParser(answer := _Answer())
            start = time.perf_counter()
            connection.sendall(message)
            while not answer.is_complete:
                if not (data := connection.recv(65536)):
                    raise ConnectionError("the server hung up")
                parser.feed_data(data)
            answers.append((time.perf_counter() - start, answer.body))
            if (status := parser.get_status_code()) >= 300:
                raise RuntimeError(f"a request got {status}: {answer.body!r}")
    return answers
