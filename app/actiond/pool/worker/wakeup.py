"""How an idle worker waits: for the broker itself, so that no other thread has to wake it."""

import os
import select
import threading


class Lookout:
    """A condition for one waiter, whose wait also ends when a descriptor is readable.

    Callers of both methods hold the lock, and the waiter holds it only once.
    """

    def __init__(self, lock: "threading.RLock", descriptor: int) -> None:
        self._lock = lock
        self._bell, self._bell_pull = os.pipe()
        self._poller = select.poll()
        self._poller.register(descriptor, select.POLLIN)
        self._poller.register(self._bell, select.POLLIN)
        self._is_waiting = False

    def wait(self) -> None:
        self._is_waiting = True
        self._lock.release()
        try:
            self._poller.poll()
        finally:
            self._lock.acquire()
        if not self._is_waiting:
            os.read(self._bell, 1)
        self._is_waiting = False

    def notify(self) -> None:
        if self._is_waiting:
            self._is_waiting = False
            os.write(self._bell_pull, b"\0")
