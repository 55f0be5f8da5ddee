"""Measures time and peak memory at a usual size and at ten times it, and prints a Markdown table.

Memory is the sum of the peak RSS of the service's processes, so it includes their idle size.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.conditions.subscribers import allow_many_sockets
from benchmarks.conditions.table import Plan, Row, tabulate
from benchmarks.growth import cases
from benchmarks.running import Server, forget_peak, peak_mib, running

Case = Callable[[Server, int], cases.Measures]

HEADING = ("what grows", "sizes", "timed", "ms", "ms at 10x", "ratio", "MiB", "MiB at 10x", "ratio")
USUAL: list[tuple[Case, int, str]] = [
    (cases.body, 100_000, "bytes"),
    (cases.batch, 100, "actions"),
    (cases.backlog, 10_000, "actions"),
    (cases.stored, 10_000, "actions"),
    (cases.types, 100, "types"),
    (cases.subscribers, 100, "streams"),
    (cases.upload, 20_000_000, "bytes"),
]


def _stats(case: Case, server: Server, size: int, plan: Plan) -> dict[str, tuple[float, float]]:
    stats = {}
    for name, measure in case(server, size):
        processes = server.processes()
        for process in processes:
            forget_peak(process)
        stats[name] = plan.median(measure) * 1000, sum(map(peak_mib, processes))
    return stats


def _rows(case: Case, usual: int, unit: str, plan: Plan) -> Iterator[Row]:
    size = plan.size(usual)
    with running() as server:
        small = _stats(case, server, size, plan)
        large = _stats(case, server, size * 10, plan)
    for name, (time, memory) in small.items():
        large_time, large_memory = large[name]
        yield (
            *(case.__name__, f"{size:,} and {size * 10:,} {unit}", name),
            *(f"{time:,.3f}", f"{large_time:,.3f}", f"{large_time / time:.1f}"),
            *(f"{memory:.0f}", f"{large_memory:.0f}", f"{large_memory / memory:.2f}"),
        )


if __name__ == "__main__":
    allow_many_sockets()
    rows = {case.__name__: partial(_rows, case, usual, unit) for case, usual, unit in USUAL}
    sys.exit(tabulate(__doc__, HEADING, rows))
