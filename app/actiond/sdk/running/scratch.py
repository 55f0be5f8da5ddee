"""Cleans up after a handler: removes its scratch folder, and undoes its `os.chdir`."""

import contextlib
import os
import shutil
import threading
from pathlib import Path


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # Read-only folders remain, as unpacked archives often have.
        _make_writable(folder)
        for parent, names, _ in os.walk(folder):
            for name in names:
                _make_writable(Path(parent, name))
        shutil.rmtree(folder, ignore_errors=True)


def _make_writable(folder: Path) -> None:
    with contextlib.suppress(OSError):
        if not folder.is_symlink():
            folder.chmod(0o700)


class WorkingFolder:
    """Restores the working folder, which all attempts in a process share.

    The folder is restored when the last attempt ends, so that it does not change under a running
    handler. It is restored sooner if it lies in a scratch folder that is being removed.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._attempts = 0
        self._original: str | None = None

    def begin_attempt(self) -> None:
        with self._lock:
            if not self._attempts:
                self._original = _current()
            self._attempts += 1

    def end_attempt(self, scratch: Path | None) -> None:
        with self._lock:
            self._attempts -= 1
            current = _current()
            if current == self._original or self._original is None:
                return
            is_usable = current and not (
                scratch and Path(current).is_relative_to(scratch.resolve())
            )
            if not (self._attempts and is_usable):
                with contextlib.suppress(OSError):  # The original folder may have been deleted.
                    os.chdir(self._original)


def _current() -> str | None:
    """Return the working folder, or None if it has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return None


working_folder = WorkingFolder()
