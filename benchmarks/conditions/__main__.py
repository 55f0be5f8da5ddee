"""Measures actiond under each condition that has a target, and prints a Markdown table."""

import sys

from benchmarks.conditions import rates
from benchmarks.conditions.fan_out import fan_out
from benchmarks.conditions.subscribers import allow_many_sockets
from benchmarks.conditions.table import tabulate
from benchmarks.conditions.thumbnails import thumbnails
from benchmarks.conditions.verdicts import HEADING

CASES = {
    "key": rates.with_key,
    "streams": rates.with_streams,
    "slow-commit": rates.with_slow_commits,
    "fan-out": fan_out,
    "thumbnails": thumbnails,
    "million": rates.with_million,
}

if __name__ == "__main__":
    allow_many_sockets()
    sys.exit(tabulate(__doc__, HEADING, CASES))
