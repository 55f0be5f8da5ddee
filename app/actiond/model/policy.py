"""The rules that an action type sets for its own attempts and queue."""

from msgspec import Struct


class Policy(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    retries: int = 0
    backoff: float = 1.0
    max_backoff: float = 3600.0
    redeliveries: int = 3
    timeout: float | None = None
    idle_timeout: float | None = None
    cancel_grace: float = 5.0
    concurrency: int = 1
    object_types: tuple[str, ...] = ()
    limit: int | None = None
    limit_per_key: int | None = None
    key: str | None = None
    rate: str | None = None
    cron: str | None = None
    timezone: str | None = None
