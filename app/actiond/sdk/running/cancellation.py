"""Whether an attempt has been asked to stop, and whether its handler has seen that."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from actiond.sdk.errors import Canceled

Callback = Callable[[], object]


class Cancellation:
    """In a race between `request` and `close`, the first wins and the other changes nothing."""

    def __init__(self) -> None:
        self.requested = False
        self.seen = False
        self.closed = False
        self._lock = threading.Lock()
        self._callbacks: list[Callback] = []
        self._alarms: set[threading.Event] = set()

    def request(self) -> list[Callback] | None:
        """The callbacks to run, or None if the request is a repeat or too late."""
        with self._lock:
            if self.requested or self.closed:
                return None
            self.requested = True
            if self._callbacks:
                self.seen = True
            for alarm in self._alarms:
                alarm.set()
            return self._callbacks

    def close(self) -> None:
        """The handler has ended."""
        with self._lock:
            self.closed = True

    def observe(self) -> bool:
        requested = self.requested
        if requested and not self.closed:
            self.seen = True
        return requested

    def check(self) -> None:
        if self.observe():
            raise Canceled

    def add(self, callback: Callback) -> bool:
        """False if the request has already come, and the caller must run the callback."""
        with self._lock:
            if self.observe():
                return False
            self._callbacks.append(callback)
            return True

    def sleep(self, seconds: float) -> None:
        self._wait(threading.Event(), min(seconds, threading.TIMEOUT_MAX))

    def wait_for(self, future: Future[Any]) -> None:
        alarm = threading.Event()
        future.add_done_callback(lambda _: alarm.set())
        self._wait(alarm, None)

    def _wait(self, alarm: threading.Event, seconds: float | None) -> None:
        with self._lock:
            self.check()
            self._alarms.add(alarm)
        alarm.wait(seconds)
        with self._lock:
            self._alarms.remove(alarm)
        self.check()
