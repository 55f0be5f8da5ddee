"""Testing handlers without a service."""

from actiond.testing.local import run
from actiond.testing.record import Event, Run

__all__ = ["Event", "Run", "run"]
