"""The exception with which a handler gives up its worker, to run again later."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from numbers import Real
from typing import Any

from actiond.model.jsontext import clipped
from actiond.model.policy import MAX_SECONDS

UNCHANGED: Any = object()


class Defer(Exception):
    """Run again after a delay, at a time, or once the actions in `after` have ended.

    The next attempt reads `state` as `ctx.state`. No retry is spent.
    """

    def __init__(
        self,
        when: float | timedelta | datetime | None = None,
        *,
        after: Iterable[str] | None = None,
        state: Any = UNCHANGED,
    ) -> None:
        super().__init__()
        if when is None and after is None:
            raise TypeError("Defer needs seconds, a timedelta, a datetime, or after=ids")
        self.seconds = None if when is None else _seconds_until(when)
        self.after = () if after is None else _ids_in(after)
        self.state = state


def _seconds_until(when: object) -> float:
    if isinstance(when, datetime):
        if when.utcoffset() is None:
            raise ValueError(
                f"Defer was given {when.isoformat()}, which has no time zone: "
                "give it a tzinfo, as datetime.now(UTC) has"
            )
        when = when.timestamp() - time.time()
    elif isinstance(when, timedelta):
        when = when.total_seconds()
    if isinstance(when, bool) or not isinstance(when, Real):
        raise TypeError(
            f"Defer takes seconds, a timedelta or a datetime, not {clipped(repr(when))}; "
            "to wait for actions, write Defer(after=ids)"
        )
    if not when <= MAX_SECONDS:  # NaN too
        raise ValueError(f"Defer waits up to 100 years, not {clipped(repr(when))} seconds")
    return max(0.0, float(when))


def _ids_in(after: Iterable[str]) -> tuple[str, ...]:
    ids = (after,) if isinstance(after, str) else tuple(after)
    for each in ids:
        if not isinstance(each, str):
            raise TypeError(
                f"Defer(after=…) takes @ids, as ctx.then returns them, not {clipped(repr(each))}"
            )
    return ids
