"""The options that a client sets on one action, under `dispatch`."""

from msgspec import Struct


class Dispatch(Struct, frozen=True, omit_defaults=True):
    """Times are Unix times, durations are seconds, and strings are `jsontext.escaped`."""

    sent: str  # the JSON to echo
    priority: int = 0
    delay: float | None = None
    not_before: float | None = None
    expires: float | None = None
    dedup_key: str | None = None
    key: str | None = None
    retries: int | None = None
    timeout: float | None = None
    after: tuple[str, ...] = ()
    callback: str | None = None
