"""Testing handlers, in the test's own process or on a temporary service."""

from actiond.model.errors import Invalid
from actiond.testing.local import Event, Run, run
from actiond.testing.service import serve

__all__ = ["Event", "Invalid", "Run", "run", "serve"]
