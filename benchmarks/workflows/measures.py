"""Sends workflows to any of the systems, times them and checks every result."""

import asyncio
import json
import statistics

import uvloop

from benchmarks.conditions.table import timed
from benchmarks.load import answers_to_all, post, send_in_turn
from benchmarks.running import TIMEOUT_SECONDS


def _request(flow: str, number: int, count: int) -> bytes:
    return post(f"/flows/{flow}", {"number": number, "count": count}, "Prefer: wait=40\r\n")


def per_second(ports: list[int], workflows: int, steps: int) -> float:
    requests = [_request("steps", number, steps) for number in range(workflows)]
    sending = asyncio.wait_for(answers_to_all(ports, requests), TIMEOUT_SECONDS)
    seconds, bodies = timed(lambda: uvloop.run(sending))
    results = {json.loads(body).get("result") for body in bodies}
    if results != set(range(steps, workflows + steps)):
        raise ValueError("a workflow's result is wrong or missing")
    return workflows / seconds


def milliseconds(port: int, flow: str, count: int, samples: int) -> float:
    """Return the median time from submit to result, of workflows sent one after another."""
    answers = send_in_turn(port, [_request(flow, number, count) for number in range(samples)])
    for number, (_, body) in enumerate(answers):
        sums = list(range(number + 1, number + count + 1))
        if json.loads(body).get("result") != (sums if flow == "children" else sums[-1]):
            raise ValueError(f"{flow} of {count} was answered with {body[:500]!r}")
    return statistics.median(seconds for seconds, _ in answers) * 1000
