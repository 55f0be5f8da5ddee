"""Measures workflows beside DBOS and Restate, then actiond's growth, and prints Markdown tables."""

import argparse
import os
import platform
import signal
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from benchmarks.conditions.table import Plan, Row
from benchmarks.peers import programs
from benchmarks.throughput import sync_milliseconds
from benchmarks.workflows import comparison, growth, network
from benchmarks.workflows.systems import SYSTEMS


@contextmanager
def _part(name: str, failures: list[str]) -> Iterator[None]:
    """Report progress, and record a failure so that the other parts still run."""
    start = time.monotonic()
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        failures.append(f"- {name} failed: {error!r}")
    print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)


def _print_table(table: Iterable[Row]) -> None:
    heading, *rows = table
    if rows:
        lines = [f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows)]
        print(*lines, "", sep="\n", flush=True)


def main() -> None:
    names = [*SYSTEMS, *growth.CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--runs", type=int, default=3, help="each time or rate is their median")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    if any(system.is_peer for name, system in SYSTEMS.items() if name in arguments.only):
        programs.install_python_peers()
        programs.install_node_peers()
        if not network.has_only_loopback():
            network.restart_with_only_loopback()
    # Unwind on SIGTERM too, or the programs would outlive this one.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    plan = Plan(arguments.runs, arguments.scale)
    failures: list[str] = []

    # The systems take turns, so that a change in the host's load falls on all of them.
    runs = defaultdict(list)
    for name in [name for name in SYSTEMS if name in arguments.only] * plan.runs:
        with _part(name, failures):
            measured = comparison.run_once(SYSTEMS[name], plan.scale)
            runs[name].append(measured)
    figures = {name: comparison.medians(own) for name, own in runs.items()}
    _print_table(comparison.figure_rows(figures))
    _print_table(comparison.ratio_rows(figures))

    rows: list[Row] = [growth.HEADING]
    for name in (name for name in growth.CASES if name in arguments.only):
        with _part(name, failures):
            rows.extend(growth.CASES[name](plan))
    _print_table(rows)

    machine = f"{len(os.sched_getaffinity(0))} {platform.machine()} cores"
    print(f"On {machine}. One sync takes {sync_milliseconds():.2f} ms.", *failures, sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
