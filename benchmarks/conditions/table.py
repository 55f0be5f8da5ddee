"""The command line of a benchmark that is made of cases, each yielding rows of one table."""

import argparse
import statistics
import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

Row = Sequence[str]
T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    runs: int
    scale: float

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def median(self, measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(self.runs))


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _print(row: Row) -> None:
    print(f"| {' | '.join(row)} |", flush=True)


def tabulate(
    description: str | None, heading: Row, cases: Mapping[str, Callable[[Plan], Iterable[Row]]]
) -> int:
    """Run the cases asked for, and return the exit status: 1 if any could not be measured."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=list(cases), default=list(cases))
    parser.add_argument("--runs", type=int, default=3, help="each figure is their median")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    _print(heading)
    _print(["---"] * len(heading))
    status = 0
    for name in arguments.only:
        try:
            for row in cases[name](Plan(arguments.runs, arguments.scale)):
                _print(row)
        except Exception as error:
            traceback.print_exc()
            cause = repr(error)[:200].replace("|", r"\|")
            _print([name, f"failed: {cause}", *[""] * (len(heading) - 2)])
            status = 1
    return status
