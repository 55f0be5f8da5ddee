"""Fills, drains and checks the echo queue."""

import time
from collections.abc import Iterator
from typing import Any

from benchmarks.load import TEXT
from benchmarks.running import Server, wait_until

QUEUE = "/queues/EchoAction"
BATCH = 1_000


def batch_of(numbers: range) -> list[dict[str, Any]]:
    return [{"@type": "EchoAction", "number": number, "text": TEXT} for number in numbers]


def fill(server: Server, numbers: range) -> None:
    for start in range(0, len(numbers), BATCH):
        batch = batch_of(numbers[start : start + BATCH])
        assert len(server.call("POST", "/actions", batch)) == len(batch)


def completed(server: Server) -> int:
    queue = server.get(QUEUE)
    assert not queue["failed"], f"{queue['failed']} actions failed"
    return int(queue["completed"])


def wait_for_completed(server: Server, count: int) -> None:
    wait_until(lambda: completed(server) >= count, f"{count:,} completed actions")


def pause(server: Server) -> None:
    server.call("POST", f"{QUEUE}/pause")
    wait_until(lambda: not server.get(QUEUE)["active"], "the queue to rest")


def resume(server: Server) -> None:
    server.call("POST", f"{QUEUE}/resume")


def drain(server: Server, count: int) -> float:
    """Resume until at least `count` more have completed, then pause. Return actions a second."""
    before, start = completed(server), time.perf_counter()
    resume(server)
    wait_for_completed(server, before + count)
    rate = (completed(server) - before) / (time.perf_counter() - start)
    pause(server)
    return rate


def completed_actions(server: Server) -> Iterator[Any]:
    following = "/actions?type=EchoAction&status=completed&limit=1000"
    while following:
        page = server.get(following)
        following = page.get("next")
        yield from page["itemListElement"]


def check_completed(server: Server) -> None:
    """Check that each action counted as completed is stored once, with the right result."""
    numbers = []
    for action in completed_actions(server):
        assert action["result"] == {"number": action["number"], "text": TEXT}, action
        numbers.append(action["number"])
    assert len(numbers) == len(set(numbers)) == completed(server), "an action is missing or doubled"
