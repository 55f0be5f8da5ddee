"""Measures the workflows on each system, and holds actiond against the best peer."""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.conditions.table import Plan, Row
from benchmarks.peers.programs import Programs, wait_until_idle
from benchmarks.running import DISK
from benchmarks.workflows.measures import milliseconds, per_second
from benchmarks.workflows.systems import SYSTEMS, System

RATE = "three-step workflows/s"
TEN_STEPS = "ten steps, ms"
CHILDREN = "a parent and 100 children, ms"
# Each is a bound on actiond's figure divided by the best peer's.
TARGETS = {RATE: ("at least", 3), TEN_STEPS: ("at most", 1 / 2), CHILDREN: ("at most", 1 / 3)}

Figures = dict[str, float]


def _measure(system: System, ports: list[int], scale: float) -> Figures:
    size = Plan(1, scale).size
    return {
        RATE: per_second(ports, size(system.workflows), steps=3),
        TEN_STEPS: milliseconds(ports[0], "steps", 10, size(60)),
        CHILDREN: milliseconds(ports[0], "children", 100, size(system.parents)),
    }


def run_once(system: System, scale: float) -> Figures:
    with (
        tempfile.TemporaryDirectory(prefix="bench-", dir=DISK) as folder,
        Programs(Path(folder)) as started,
    ):
        try:
            ports = system.start(started)
            wait_until_idle()
            _measure(system, ports, scale / 3)  # This warms the system up.
            return _measure(system, ports, scale)
        except Exception:
            if started.log.exists():
                print(started.log.read_text(errors="replace")[-3000:], file=sys.stderr)
            raise


def medians(runs: list[Figures]) -> Figures:
    return {name: statistics.median(run[name] for run in runs) for name in TARGETS}


def figure_rows(figures: dict[str, Figures]) -> Iterator[Row]:
    yield ("system", *TARGETS)
    for name, own in figures.items():
        times = f"{own[TEN_STEPS]:,.1f}", f"{own[CHILDREN]:,.1f}"
        yield (SYSTEMS[name].label, f"{own[RATE]:,.0f}", *times)


def ratio_rows(figures: dict[str, Figures]) -> Iterator[Row]:
    yield ("what", "system", "best peer", "ratio", "target", "met")
    peers = [name for name in figures if SYSTEMS[name].is_peer]
    if not peers:
        return
    for ours in (name for name in figures if name not in peers):
        for what, (side, bound) in TARGETS.items():
            choose = max if side == "at least" else min
            theirs, best = choose((figures[name][what], name) for name in peers)
            ratio = figures[ours][what] / theirs
            is_met = ratio >= bound if side == "at least" else ratio <= bound
            verdict = f"{ratio:.2f}", f"{side} {bound:.2g}", "yes" if is_met else "no"
            yield (what, SYSTEMS[ours].label, SYSTEMS[best].label, *verdict)
