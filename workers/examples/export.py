"""An export that runs once at a time for each customer, and resumes after a crash.

actiond serve workers/examples/export.py
curl localhost:8000/exports --json '{"customer": "ada", "dispatch": {"dedupKey": "ada"}}'

With `dedupKey`, asking again while an export waits gives that same export.
"""

import csv
from pathlib import Path

from actiond import Context, action


@action(target="POST /exports", limit_per_key=1, key="{customer}", retries=3, idle_timeout=60)
def export(customer: str, ctx: Context, pages: int = 5) -> Path:
    """Write a customer's orders to a CSV file."""
    saved = ctx.state or []  # a stored file for each page that earlier attempts finished
    for page in range(len(saved), pages):
        ctx.sleep(0.2)  # stands for a slow query
        part = ctx.scratch / f"page-{page}.csv"
        with part.open("w", newline="") as file:
            csv.writer(file).writerows(
                (order, order * 5) for order in range(page * 100, page * 100 + 100)
            )
        saved.append(ctx.save(part))
        ctx.checkpoint(saved)
        ctx.progress(100 * len(saved) / pages, f"exporting for {customer}")
    whole = ctx.scratch / "orders.csv"
    with whole.open("wb") as file:
        file.write(b"order,total\r\n")
        file.writelines(ctx.fetch(media).path.read_bytes() for media in saved)
    return whole
