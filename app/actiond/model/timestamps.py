"""Times as actions and events show them."""

import time
from functools import lru_cache


@lru_cache(maxsize=256)  # One turn of the broker formats the same few times repeatedly.
def timestamp(seconds: float) -> str:
    """Format a Unix time as `2027-01-05T10:00:00.120Z`."""
    whole, milliseconds = divmod(int(seconds * 1000), 1000)
    return f"{_date_and_time(whole)}.{milliseconds:03d}Z"


@lru_cache(maxsize=256)
def _date_and_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
