"""A pool's folder for its workers' scratch, which is locked for as long as the pool lives."""

import contextlib
import fcntl
import os
import tempfile
from pathlib import Path

from actiond.sdk.running.scratch import remove_folder

_PREFIX = "actiond-scratch-"


class ScratchRoot:
    def __init__(self, pool: str) -> None:
        # The folder is locked before it gets its name, so no other pool sees it as abandoned.
        unnamed = Path(tempfile.mkdtemp())
        self._lock = os.open(unnamed, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.path = unnamed.rename(unnamed.with_name(_PREFIX + pool))

    def remove(self) -> None:
        remove_folder(self.path)
        os.close(self._lock)


def remove_abandoned_roots() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.fstat(descriptor).st_uid == os.getuid():
                    remove_folder(folder)
            finally:
                os.close(descriptor)
