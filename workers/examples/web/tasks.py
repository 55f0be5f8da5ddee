"""The slow work behind the page: a sales report, with a step for each region."""

import csv
from pathlib import Path
from typing import Annotated

from pydantic import Field

from actiond import Context, action

REGIONS = ("North", "South", "West")


@action
def build_report(months: Annotated[int, Field(ge=1, le=120)], ctx: Context) -> Path:
    """Write each region's monthly sales to a CSV file."""
    path = ctx.scratch / "sales.csv"
    with path.open("w", newline="") as file, ctx.emit_event("Sales report") as report:
        rows = csv.writer(file)
        rows.writerow(["region", "month", "sales"])
        for done, region in enumerate(REGIONS):
            with report.emit_event(region) as step:
                for month in range(1, months + 1):
                    ctx.sleep(0.2)  # stands for a slow query
                    rows.writerow([region, month, 100 * month + done])
                    step.progress(100 * month / months)
                    report.progress(100 * (done + month / months) / len(REGIONS))
    return path
