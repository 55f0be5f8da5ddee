"""Memory that a worker shares with its supervisor, which makes prefetch safe.

The broker sends a worker assignments ahead of time. If the current action turns out to be slow,
the broker revokes the others. It must then learn exactly which ones have started, even when the
worker is stuck in native code or dead, so it asks the supervisor, which reads this memory.

Attempt tokens only increase, so two numbers are enough: the last token that the worker started,
and the last that the supervisor revoked. Each side checks the other's number and writes its own
under a file lock, so an assignment is either started or revoked, and never both.

The worker also stashes here the reports that the broker has not yet stored. It can then send them
in batches, because the supervisor sends the stash after a revocation or a crash.
"""

import fcntl
import mmap
import os
import tempfile
from pathlib import Path
from typing import Self

_BEGUN, _REVOKED, _LENGTH, _EXECUTING = range(4)
_HEADER_SIZE = 32  # The header holds those four numbers, and the stashed reports follow it.
_SIZE = 64 * 1024


class SharedState:
    """`lockf` excludes other processes, not other threads, so callers need their own lock."""

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.descriptor = descriptor
        self._memory = mmap.mmap(descriptor, _SIZE)
        self._numbers = memoryview(self._memory)[:_HEADER_SIZE].cast("q")

    @classmethod
    def create(cls, folder: Path) -> Self:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(_SIZE))
            return cls(os.dup(file.fileno()))

    @property
    def begun_through(self) -> int:
        return self._numbers[_BEGUN]

    @property
    def executing(self) -> int:
        """The token of the async attempt that the event loop is running at this instant, or 0."""
        return self._numbers[_EXECUTING]

    @executing.setter
    def executing(self, token: int) -> None:
        self._numbers[_EXECUTING] = token

    def try_start(self, token: int) -> bool:
        """In the worker, mark the attempt as started. Return False if it has been revoked."""
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
        started = token > self._numbers[_REVOKED]
        if started:
            self._numbers[_BEGUN] = token
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return started

    def stash_reports(self, reports: bytes) -> bool:
        """In the worker, save reports for the supervisor to send if the worker cannot.

        Return False if they must be sent now: they are too long, or the supervisor has already
        read the stash for this attempt.
        """
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
        stashed = (
            _HEADER_SIZE + len(reports) <= _SIZE and self._numbers[_REVOKED] < self.begun_through
        )
        if stashed:
            self._numbers[_LENGTH] = 0  # A kill during the copy must not leave half a stash.
            self._memory[_HEADER_SIZE : _HEADER_SIZE + len(reports)] = reports
            self._numbers[_LENGTH] = len(reports)
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return stashed

    @property
    def reports(self) -> bytes:
        """The stashed reports. Some may have been sent already, and a repeat does no harm."""
        return self._memory[_HEADER_SIZE : _HEADER_SIZE + self._numbers[_LENGTH]]

    def revoke(self, through: int) -> tuple[int, bytes] | None:
        """In the supervisor, revoke the attempts up to `through` that have not started.

        Return `begun_through` and `reports`, or None if the worker holds the lock.
        """
        try:
            fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return None
        self._numbers[_REVOKED] = max(through, self._numbers[_REVOKED])
        found = self.begun_through, self.reports
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return found

    def close(self) -> None:
        self._numbers.release()
        self._memory.close()
        os.close(self.descriptor)
