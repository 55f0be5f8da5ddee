"""Two numbers that a worker shares with its supervisor, who can trust them whatever it does."""

import fcntl
import mmap
import os
import tempfile
from pathlib import Path
from typing import Self

_BEGUN, _RECALLED = 0, 1
_SIZE = 16


class Slate:
    """In a race between `take` and `recall` the file lock decides. It does not part threads."""

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.descriptor = descriptor
        self._memory = mmap.mmap(descriptor, _SIZE)
        self._numbers = memoryview(self._memory).cast("q")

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

    def recall(self, through: int) -> int | None:
        """For the supervisor: returns `begun_through`, or None if it must try again."""
        try:
            fcntl.lockf(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return None
        self._numbers[_RECALLED] = max(through, self._numbers[_RECALLED])
        begun_through = self.begun_through
        fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return begun_through

    def close(self) -> None:
        self._numbers.release()
        self._memory.close()
        os.close(self.descriptor)
