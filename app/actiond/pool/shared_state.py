"""Memory that a worker shares with its supervisor, who can trust it whatever the worker does."""

import fcntl
import mmap
import os
import tempfile
from pathlib import Path
from typing import Self

_BEGUN, _RECALLED, _LENGTH = 0, 1, 2
_HEAD = 24  # those three numbers; reports that are not yet stored follow
_SIZE = 64 * 1024


class Slate:
    """In a race between `take` and `recall` the file lock decides. It does not part threads."""

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.descriptor = descriptor
        self._memory = mmap.mmap(descriptor, _SIZE)
        self._numbers = memoryview(self._memory)[:_HEAD].cast("q")

    @classmethod
    def create(cls, folder: Path) -> Self:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(_SIZE))
            return cls(os.dup(file.fileno()))

    @property
    def begun_through(self) -> int:
        return self._numbers[_BEGUN]

    def take(self, token: int) -> bool:
        """For the worker: begin this token, unless it has been recalled."""
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
        taken = token > self._numbers[_RECALLED]
        if taken:
            self._numbers[_BEGUN] = token
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return taken

    def leave(self, reports: bytes) -> bool:
        """For the worker: leave reports for the supervisor to send, should it have to.

        False if they must be sent now: they are too long, or the supervisor has already looked.
        """
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
        left = _HEAD + len(reports) <= _SIZE and self._numbers[_RECALLED] < self.begun_through
        if left:
            self._numbers[_LENGTH] = 0  # so that a kill cannot leave half of them
            self._memory[_HEAD : _HEAD + len(reports)] = reports
            self._numbers[_LENGTH] = len(reports)
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return left

    @property
    def reports(self) -> bytes:
        """Steady once the worker is dead. They may since have been sent, which does no harm."""
        return self._memory[_HEAD : _HEAD + self._numbers[_LENGTH]]

    def recall(self, through: int) -> tuple[int, bytes] | None:
        """For the supervisor: `begun_through` and `reports`, or None if it must try again."""
        try:
            fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return None
        self._numbers[_RECALLED] = max(through, self._numbers[_RECALLED])
        found = self.begun_through, self.reports
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return found

    def close(self) -> None:
        self._numbers.release()
        self._memory.close()
        os.close(self.descriptor)
