"""Letting an idle worker wait on the broker's socket directly, which saves a thread switch."""

import os
import select
import threading


class PollCondition:
    """A condition for one waiter, whose wait also ends when a descriptor is readable.

    Callers of both methods hold the lock, and the waiter holds it only once.
    """

    def __init__(self, lock: "threading.RLock", descriptor: int) -> None:
        self._lock = lock
        self._wake_r, self._wake_w = os.pipe()
        self._poller = select.poll()
        self._poller.register(descriptor, select.POLLIN)
        self._poller.register(self._wake_r, select.POLLIN)
        self._is_waiting = False

    def wait(self) -> None:
        self._is_waiting = True
        self._lock.release()
        try:
            self._poller.poll()
        finally:
            self._lock.acquire()
        if not self._is_waiting:
            os.read(self._wake_r, 1)
        self._is_waiting = False

    def notify(self) -> None:
        if self._is_waiting:
            self._is_waiting = False
            os.write(self._wake_w, b"\0")
