"""Makes files private to their user, and durable across a loss of power."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def sync(path: Path) -> None:
    """Flush a file's bytes, or a folder's entries, to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def open_private(path: str, flags: int) -> int:
    """Open a file that only this user can read, if it is new. Pass this to `open` as `opener`."""
    return os.open(path, flags, 0o600)


def is_shared(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o077)


def make_private(path: Path) -> None:
    """Remove other users' permissions, if the path exists and this user may change its mode."""
    with suppress(FileNotFoundError, PermissionError):
        if is_shared(path):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)
