"""Actions a second, end to end: from the first POST until the last result is stored."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import uvloop

from benchmarks.load import TEXT, request, send_all


@contextmanager
def service(folder: str, *more_options: str) -> Iterator[int]:
    command = [sys.executable, "-m", "actiond.cli", "serve", Path(__file__).with_name("echo.py")]
    options = ["--workers", "2", "--port", "0", "--data", folder, *more_options]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:  # type: ignore[list-item]
        try:
            assert process.stdout
            port = int(re.findall(r"localhost:(\d+)", process.stdout.readline())[0])
            while get(port, "/queues/EchoAction")["workers"] < 2:
                time.sleep(0.05)
            yield port
        finally:
            process.terminate()


def get(port: int, path: str) -> Any:
    with urlopen(f"http://127.0.0.1:{port}{path}") as response:
        return json.load(response)


def sync_milliseconds(folder: str) -> float:
    times = []
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        for _ in range(200):
            start = time.perf_counter()
            os.pwrite(file.fileno(), bytes(4096), 0)
            os.fsync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def check_results(port: int, count: int) -> None:
    numbers = []
    page = {"next": "/actions?limit=1000"}
    while page.get("next"):
        page = get(port, page["next"])
        actions: Any = page["itemListElement"]
        for action in actions:
            assert action["result"] == {"number": action["number"], "text": TEXT}, action
            numbers.append(action["number"])
    assert sorted(numbers) == list(range(count)), "an action is missing or doubled"


def one_run(count: int) -> float:
    requests = [request(number) for number in range(count)]
    with tempfile.TemporaryDirectory(dir=".") as folder, service(folder) as port:
        start = time.perf_counter()
        uvloop.run(send_all(port, requests))
        while (queue := get(port, "/queues/EchoAction"))["completed"] + queue["failed"] < count:
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        check_results(port, count)
    return count / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    rates = [one_run(arguments.actions) for _ in range(arguments.runs)]
    print(f"runs: {', '.join(f'{rate:,.0f}' for rate in rates)}")
    print(f"median: {statistics.median(rates):,.0f} actions a second")
    print(f"one sync: {sync_milliseconds('.'):.2f} ms")


if __name__ == "__main__":
    main()
