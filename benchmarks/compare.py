"""Measures actiond and its peers side by side, and holds the ratios against the targets."""

import argparse
import json
import os
import platform
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import uvloop

from benchmarks.chart import MEASURES, RESULTS, median
from benchmarks.load import job, request, send_all, send_in_turn
from benchmarks.peers.programs import Programs, mebibytes_in_use, wait_until_idle
from benchmarks.peers.systems import SYSTEMS, Actiond, Peer, System
from benchmarks.running import DISK, wait_until
from benchmarks.throughput import sync_milliseconds

WARM_UP = 50
# Each row has the measure, our system, the peer, and the bound on ours divided by theirs.
TARGETS = [
    ("end_to_end", "actiond", "bullmq", "at least", 1.5),
    ("end_to_end", "actiond", "celery", "at least", 10),
    ("p50", "actiond", "bullmq", "at most", 1),
    ("p99", "actiond", "bullmq", "at most", 1),
    ("drain", "actiond", "bullmq", "at least", 1.5),
    ("end_to_end", "actiond-postgres", "procrastinate", "at least", 10),
    ("memory", "actiond", "celery", "at most", 1),
]


def submit_and_wait(port: int, numbers: range) -> list[float]:
    requests = [request(number, "Prefer: wait=30\r\n") for number in numbers]
    answers = send_in_turn(port, requests)
    for number, (_, body) in zip(numbers, answers, strict=True):
        if json.loads(body).get("result") != job(number):
            raise ValueError(f"job {number} was answered with {body!r}")
    return [seconds * 1000 for seconds, _ in answers]


def end_to_end(stack: Peer | Actiond, numbers: range, stores: bool) -> float:
    requests = [request(number) for number in numbers]
    start = time.perf_counter()
    uvloop.run(send_all(stack.server.port, requests))
    if stores:
        wait_until(lambda: stack.stored() >= numbers.stop, "the last result")
    return len(numbers) / (time.perf_counter() - start)


def drain(stack: Peer | Actiond, numbers: range) -> float:
    with stack.paused():
        stack.fill(numbers)
        if stack.stored() != numbers.start:
            raise ValueError("jobs ran while the workers were paused")
        start = time.perf_counter()

    def has_begun() -> bool:
        """Move the start up to the last moment at which nothing was complete."""
        nonlocal start
        asked = time.perf_counter()
        if stack.stored() > numbers.start:
            return True
        start = asked
        return False

    wait_until(has_begun, "the backlog's first result", every=0.002)
    wait_until(lambda: stack.stored() >= numbers.stop, "the backlog's last result")
    return len(numbers) / (time.perf_counter() - start)


def measure(system: System, stack: Peer | Actiond, scale: float) -> dict[str, float | None]:
    def following(earlier: range, count: int) -> range:
        return range(earlier.stop, earlier.stop + max(round(count * scale), 10))

    warm_up = range(WARM_UP)
    jobs = following(warm_up, system.jobs)
    waits = following(jobs, system.waits)
    waits = range(waits.start, waits.stop + WARM_UP)
    backlog = following(waits, system.backlog)

    wait_until_idle()
    submit_and_wait(stack.server.port, warm_up)
    # Each component has loaded all that it uses only after some jobs.
    stats = {"memory": mebibytes_in_use()}
    stats["end_to_end"] = end_to_end(stack, jobs, stores=bool(system.backlog))
    # Latency is measured after the bulk of the jobs, so that Node has compiled its hot code.
    times = submit_and_wait(stack.server.port, waits)[WARM_UP:]
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    stats |= {"p50": cuts[49], "p99": cuts[98]}
    if system.backlog:
        stats["drain"] = drain(stack, backlog)
        results = sorted(stack.results(), key=lambda result: result["number"])
        if results != [job(number) for number in range(backlog.stop)]:
            raise ValueError("a stored result is wrong, missing or doubled")
    return stats


def run_once(system: System, scale: float, record: dict[str, Any]) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="bench-", dir=DISK) as folder,
        Programs(Path(folder)) as running,
    ):
        try:
            record["runs"].append(measure(system, system.start(running), scale))
        except Exception as error:
            record["failures"].append(f"{type(error).__name__}: {error}")
            log = running.log.read_text(errors="replace") if running.log.exists() else ""
            print(f"{system.label} failed: {error!r}\n{log[-3000:]}", file=sys.stderr)


def markdown(results: dict[str, Any]) -> str:
    systems = results["systems"]
    rows = [["system", "runs", *(title for title, _ in MEASURES.values())]]
    rows.append(["---"] * len(rows[0]))
    for record in systems.values():
        cells = [
            "" if (figure := median(record, name)) is None else format(figure, style)
            for name, (_, style) in MEASURES.items()
        ]
        rows.append([record["label"], str(len(record["runs"])), *cells])
    rows += [[], ["what", "ratio", "measured", "target", "met"], ["---"] * 5]
    for name, ours, theirs, side, bound in TARGETS:
        if ours in systems and theirs in systems:
            pair = f"{systems[ours]['label']} to {systems[theirs]['label']}"
            shown, met = "", "not measured"
            if (top := median(systems[ours], name)) and (bottom := median(systems[theirs], name)):
                ratio = top / bottom
                is_met = ratio >= bound if side == "at least" else ratio <= bound
                shown, met = f"{ratio:.2f}", "yes" if is_met else "no"
            rows.append([MEASURES[name][0], pair, shown, f"{side} {bound}", met])
    lines = [f"| {' | '.join(row)} |" if row else "" for row in rows]
    lines.append(f"\nMedians on {results['machine']}. One sync takes {results['sync_ms']:.2f} ms.")
    for record in systems.values():
        lines += [f"- {record['label']} failed: {failure}" for failure in record["failures"]]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of jobs")
    parser.add_argument("--output", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    # Unwind on SIGTERM too, or the programs would outlive this one.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    systems: dict[str, Any] = {
        name: {"label": SYSTEMS[name].label, "runs": [], "failures": []} for name in arguments.only
    }
    results = {
        "machine": f"{len(os.sched_getaffinity(0))} {platform.machine()} cores",
        "sync_ms": sync_milliseconds(),
        "scale": arguments.scale,
        "systems": systems,
    }
    for run in range(1, arguments.runs + 1):
        for name, record in systems.items():
            start = time.monotonic()
            run_once(SYSTEMS[name], arguments.scale, record)
            arguments.output.write_text(json.dumps(results, indent=2) + "\n")
            print(f"run {run}: {name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    print(markdown(results))
    sys.exit(any(record["failures"] for record in systems.values()))


if __name__ == "__main__":
    main()
