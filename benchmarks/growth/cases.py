"""What can grow. Each case brings a service to a size, and yields what to time there."""

import hashlib
import itertools
import json
import random
import statistics
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import uvloop

from benchmarks import echoes
from benchmarks.conditions.subscribers import fan_out_seconds, subscribed
from benchmarks.conditions.table import timed
from benchmarks.load import TEXT, send_all
from benchmarks.running import Server, wait_until

Measure = Callable[[], float]  # A measure runs once and returns the seconds.
Measures = Iterator[tuple[str, Measure]]

RARE_AGENT = "urn:example:rare"


def _repeated(work: Callable[[], bytes], is_right: Callable[[Any], bool], times: int) -> Measure:
    def once() -> float:
        seconds, answer = timed(work)
        assert is_right(json.loads(answer)), f"a wrong answer: {answer[:200]!r}"
        return seconds

    return lambda: statistics.median(once() for _ in range(times))


def _get(server: Server, path: str, is_right: Callable[[Any], bool]) -> Measure:
    return _repeated(lambda: server.send("GET", path), is_right, 10)


def _submit(server: Server, path: str, kind: str, first_number: int = 0) -> Measure:
    bodies = (
        json.dumps({"number": n, "text": TEXT}).encode() for n in itertools.count(first_number)
    )
    return _repeated(
        lambda: server.send("POST", path, next(bodies)), lambda action: action["@type"] == kind, 30
    )


def body(server: Server, size: int) -> Measures:
    document = {"number": 0, "text": "x" * size}
    sent = json.dumps(document).encode()
    measure = _repeated(
        lambda: server.send("POST", "/echo", sent, Prefer="wait=60"),
        lambda action: action["result"] == document,
        5,
    )
    yield "submit and wait", measure


def batch(server: Server, size: int) -> Measures:
    sent = json.dumps(echoes.batch_of(range(size))).encode()
    measure = _repeated(
        lambda: server.send("POST", "/actions", sent, Prefer="wait=60"),
        lambda actions: [action["result"]["number"] for action in actions] == list(range(size)),
        1,
    )
    yield "submit and wait", measure


def backlog(server: Server, size: int) -> Measures:
    def top_up() -> None:
        queue = server.get(echoes.QUEUE)
        echoes.fill(server, range(queue["completed"] + queue["waiting"], queue["completed"] + size))

    def claim() -> float:
        top_up()
        return 1 / echoes.drain(server, min(2_000, size // 2))

    echoes.pause(server)
    top_up()
    yield "a claim, with its run and result", claim
    echoes.check_completed(server)
    top_up()
    yield "a submit", _submit(server, "/echo", "EchoAction", echoes.completed(server) + size)


def stored(server: Server, size: int) -> Measures:
    # The filters match only the oldest action, so one with no index must read them all.
    if not (done := echoes.completed(server)):
        server.call("PUT", "/queues/RareAction")
        rare = {"@type": "RareAction", "agent": {"@id": RARE_AGENT}}
        server.call("POST", server.call("POST", "/actions", rare)["execution"]["url"] + "/cancel")
    echoes.fill(server, range(done, size))
    echoes.wait_for_completed(server, size)

    def listing(query: str, kinds: list[str]) -> Measure:
        return _get(
            server,
            f"/actions?{query}",
            lambda page: [action["@type"] for action in page["itemListElement"]] == kinds,
        )

    page = min(50, size)
    yield "listing", listing(f"limit={page}", ["EchoAction"] * page)
    for name, value in {"status": "canceled", "type": "RareAction", "agent": RARE_AGENT}.items():
        yield f"filtering by {name}", listing(f"{name}={value}", ["RareAction"])


def _declaration(number: int, description: str = "") -> bytes:
    name = f"Kind{number}Action"
    target = {"@type": "EntryPoint", "httpMethod": "POST", "urlTemplate": f"/kinds/{number}"}
    template = {"@type": name, "description": description, "target": target}
    sent = json.dumps(template | {"text-input": "required"})
    head = f"PUT /queues/{name} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(sent)}"
    return f"{head}\r\n\r\n{sent}".encode()


def types(server: Server, size: int) -> Measures:
    def declare(declarations: list[bytes]) -> None:
        uvloop.run(send_all(server.port, declarations, min(100, len(declarations))))

    def declared() -> list[str]:
        return [queue["name"] for queue in server.get("/queues") if queue["name"] != "EchoAction"]

    def changed_openapi() -> float:
        mark = uuid.uuid4().hex
        declare([_declaration(0, mark)])
        wait_until(lambda: mark.encode() in server.send("GET", "/"), "the new template")
        seconds, answer = timed(lambda: server.send("GET", "/openapi.json"))
        assert mark.encode() in answer and has_every_path(json.loads(answer))
        return seconds

    def has_every_path(document: Any) -> bool:
        return all(f"/kinds/{number}" in document["paths"] for number in range(size))

    known = set(declared())
    declare([_declaration(n) for n in range(size) if f"Kind{n}Action" not in known])
    count = len(declared()) + 1
    assert count > size, "a queue is missing"
    yield "a submit", _submit(server, f"/kinds/{size - 1}", f"Kind{size - 1}Action")
    yield "/queues", _get(server, "/queues", lambda queues: len(queues) == count)
    yield "/openapi.json, after a change", changed_openapi
    yield (
        "/openapi.json, again",
        _repeated(lambda: server.send("GET", "/openapi.json"), has_every_path, 1),
    )


def subscribers(server: Server, size: int) -> Measures:
    echoes.pause(server)  # With the queue paused, a submit is one event.
    with subscribed(server, ["/events"] * size) as streams:
        yield (
            "one event",
            lambda: statistics.median(fan_out_seconds(server, streams) for _ in range(5)),
        )


def upload(server: Server, size: int) -> Measures:
    content = bytearray(random.Random(0).randbytes(size // 100)) * 100

    def once() -> float:
        content[:16] = uuid.uuid4().bytes  # a new file each time
        kind = "application/octet-stream"
        seconds, answer = timed(lambda: server.send("POST", "/blobs", content, Content_Type=kind))
        assert json.loads(answer)["sha256"] == hashlib.sha256(content).hexdigest()
        return seconds

    yield "POST /blobs", once
