"""A row that sets a figure beside its target."""

from benchmarks.conditions.table import Row

HEADING = ("condition", "actiond", "compared with", "ratio", "target", "met")


def verdict(met: bool) -> str:
    return "yes" if met else "no"


def rate_row(condition: str, rate: float, usual: float, target: float) -> Row:
    ratio = rate / usual
    stats = f"{rate:,.0f}/s", f"{usual:,.0f}/s without", f"{ratio:.2f}"
    return condition, *stats, f"at least {target}", verdict(ratio >= target)
