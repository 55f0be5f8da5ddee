"""The options of a pool."""

from dataclasses import dataclass

from actiond.model.limits import Limits


@dataclass(frozen=True)
class PoolOptions:
    target: str  # a Python file or a module
    broker: str
    workers: int | None  # With None, the pool scales with demand.
    limits: Limits
    drain: float = 25  # seconds that running actions get when the pool is told to stop
    log_format: str = "text"
    config: str | None = None  # a TOML file
    max_actions: int | None = None
    max_memory: int | None = None  # resident bytes
    shrink_after: float = 30  # seconds for which an elastic pool keeps an idle process
    curve: str | None = None  # a key file
