"""How a pool is to run."""

from dataclasses import dataclass

from actiond.model.limits import Limits


@dataclass(frozen=True)
class PoolOptions:
    target: str  # a Python file or a module
    broker: str
    workers: int | None  # None is one
    limits: Limits
    drain: float = 25  # seconds that running actions get when the pool is told to stop
    log_format: str = "text"
