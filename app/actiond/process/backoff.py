"""The wait before a process that keeps failing is started again."""

import time


class Backoff:
    """The wait doubles with each failure, from `first` to `longest` seconds."""

    def __init__(self, first: float, longest: float) -> None:
        self._first = first
        self._longest = longest
        self._seconds = 0.0
        self._due_at = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    def fail(self) -> float:
        """Begin the next wait, and return its length in seconds."""
        self._seconds = min(self._seconds * 2 or self._first, self._longest)
        self._due_at = time.monotonic() + self._seconds
        return self._seconds

    def reset(self) -> None:
        self._seconds = 0.0
        self._due_at = 0.0
