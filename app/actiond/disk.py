"""Making what was written private to its user, and able to survive a loss of power."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def sync(path: Path) -> None:
    """A file's bytes, or the names in a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open`, with which only this user can read a new file."""
    return os.open(path, flags, 0o600)


def is_shared(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o077)


def make_private(path: Path) -> None:
    """Take away the rights of other users, if it exists and its mode is ours to change."""
    with suppress(FileNotFoundError, PermissionError):
        if is_shared(path):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)
