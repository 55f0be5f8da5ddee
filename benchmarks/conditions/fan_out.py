"""One event to many subscribers, against a bare sse-starlette app."""

import socket
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import echoes
from benchmarks.conditions.subscribers import fan_out_seconds, subscribed
from benchmarks.conditions.table import Plan, Row
from benchmarks.conditions.verdicts import verdict
from benchmarks.running import Server, running

EVENTS_A_RUN = 5
TARGET = 1.5


@contextmanager
def _bare_app() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        # uvicorn does not set this on a socket that it gets by --fd.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", "uvicorn", "benchmarks.conditions.bare_sse:app"]
        command += ["--fd", str(listener.fileno()), "--log-level", "warning"]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as child:
            try:
                yield Server(listener.getsockname()[1], child.pid)
            finally:
                child.terminate()


def event_seconds(server: Server, plan: Plan, subscribers: int) -> float:
    with subscribed(server, ["/events"] * subscribers) as streams:
        events = range(plan.runs * EVENTS_A_RUN)
        return statistics.median(fan_out_seconds(server, streams) for _ in events)


def fan_out(plan: Plan) -> Iterator[Row]:
    count = plan.size(1_000)
    with running() as server:
        echoes.pause(server)  # With the queue paused, a submit is one event.
        ours = event_seconds(server, plan, count)
    with _bare_app() as server:
        bare = event_seconds(server, plan, count)
    yield (
        f"one event to {count:,} subscribers",
        f"{ours * 1000:.1f} ms",
        f"{bare * 1000:.1f} ms, bare sse-starlette",
        f"{ours / bare:.2f}",
        f"at most {TARGET}",
        verdict(ours / bare <= TARGET),
    )
