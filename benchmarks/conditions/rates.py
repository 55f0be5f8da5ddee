"""Actions a second under each condition, against actiond's own rate without it."""

import secrets
import statistics
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import uvloop

from benchmarks import echoes
from benchmarks.conditions.subscribers import is_open, subscribed
from benchmarks.conditions.table import Plan, Row, timed
from benchmarks.conditions.verdicts import rate_row, verdict
from benchmarks.load import request, send_all
from benchmarks.running import Server, forget_peak, peak_mib, running

ACTIONS = 8_000
BROKER_MIB = 100


def _end_to_end(server: Server, plan: Plan) -> float:
    count = plan.size(ACTIONS)
    headers = f"Authorization: Bearer {server.key}\r\n" if server.key else ""

    def one_run() -> float:
        done = echoes.completed(server)
        requests = [request(number, headers) for number in range(done, done + count)]
        start = time.perf_counter()
        uvloop.run(send_all(server.port, requests, min(32, count)))
        echoes.wait_for_completed(server, done + count)
        return count / (time.perf_counter() - start)

    rate = plan.median(one_run)
    echoes.check_completed(server)
    return rate


@cache
def _usual_rate(plan: Plan) -> float:
    with running() as server:
        return _end_to_end(server, plan)


def _submit_idle(server: Server, count: int) -> list[str]:
    """Submit actions that no worker takes, and return the paths of their streams."""
    actions = server.call("POST", "/actions", [{"@type": "IdleAction"}] * count)
    return [action["execution"]["eventsUrl"] for action in actions]


def with_key(plan: Plan) -> Iterator[Row]:
    with running(ACTIOND_API_KEY=secrets.token_urlsafe(32)) as server:
        rate = _end_to_end(server, plan)
    yield rate_row("with an API key", rate, _usual_rate(plan), 0.9)


def with_streams(plan: Plan) -> Iterator[Row]:
    count = plan.size(1_000)
    with running() as server:
        server.call("PUT", "/queues/IdleAction")
        with subscribed(server, _submit_idle(server, count)) as streams:
            rate = _end_to_end(server, plan)
            assert all(map(is_open, streams)), "a stream closed"
    yield rate_row(f"with {count:,} streams open on other actions", rate, _usual_rate(plan), 0.9)


def with_slow_commits(plan: Plan) -> Iterator[Row]:
    with running(PYTHONPATH=str(Path(__file__).with_name("slow_commit"))) as server:
        server.call("PUT", "/queues/IdleAction")
        quickest = min(timed(lambda: _submit_idle(server, 1))[0] for _ in range(50))
        assert quickest >= 0.002, "the commits were not slowed"
        rate = _end_to_end(server, plan)
    yield rate_row("with 2 ms added to each commit", rate, _usual_rate(plan), 0.4)


def with_million(plan: Plan) -> Iterator[Row]:
    count, waiting = plan.size(20_000), plan.size(1_000_000)
    with running() as short, running() as long:
        [broker] = [
            each for each in long.processes() if "actiond broker" in " ".join(each.cmdline())
        ]
        forget_peak(broker)
        echoes.pause(short)
        echoes.pause(long)
        echoes.fill(long, range(waiting + count * plan.runs))
        usual, rates = [], []
        for run in range(plan.runs):
            echoes.fill(short, range(run * count, (run + 1) * count))
            usual.append(echoes.drain(short, count))
            rates.append(echoes.drain(long, count))
        peak = peak_mib(broker)
        echoes.check_completed(short)
        echoes.check_completed(long)
    condition = f"draining {count:,} with {waiting:,} waiting"
    yield rate_row(condition, statistics.median(rates), statistics.median(usual), 0.9)
    memory = "the broker's peak RSS, filling included", f"{peak:.0f} MiB", "", ""
    yield *memory, f"under {BROKER_MIB} MiB", verdict(peak < BROKER_MIB)
