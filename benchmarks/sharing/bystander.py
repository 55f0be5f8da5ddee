"""The second client, which submits an action and waits for its result every 50 ms."""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection

from benchmarks.running import Server

_EVERY_SECONDS = 0.05


def _ask(server: Server, path: str) -> float | None:
    start = time.perf_counter()
    try:
        action = server.call("POST", path, {}, Prefer="wait=60")
    except (OSError, RuntimeError):
        return None
    return time.perf_counter() - start if action.get("result") == "done" else None


def _keep_asking(server: Server, path: str, pipe: Connection) -> None:
    """A request does not wait for the last, or a long stall would count as one slow answer."""
    with ThreadPoolExecutor(200) as threads:
        asked = [threads.submit(_ask, server, path)]
        while not pipe.poll(_EVERY_SECONDS):
            asked.append(threads.submit(_ask, server, path))
    pipe.send([each.result() for each in asked])


@contextmanager
def bystander(server: Server, path: str) -> Iterator[list[float | None]]:
    """Yield a list that ends up with the seconds of each request, or None where it was refused.

    The client has its own process, so that making the load does not hold it up.
    """
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_keep_asking, args=(server, path, theirs))
    process.start()
    answers: list[float | None] = []
    try:
        yield answers
    finally:
        ours.send("stop")
        answers += ours.recv()
        process.join()
