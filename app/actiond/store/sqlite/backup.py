"""Copies a SQLite store while it is in use."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from actiond.disk import sync
from actiond.model.errors import SetupError
from actiond.store.sqlite.database import FILE_NAME, can_open, uri_of


def back_up(data: Path, destination: Path) -> None:
    """Copy a consistent snapshot. The file appears at `destination` only once it is complete."""
    source = data.absolute() / FILE_NAME
    try:
        if not source.is_file():
            raise SetupError(f"there is no store in {data}: name the data folder with --data")
        if os.path.lexists(destination):
            raise SetupError(f"{destination} exists: remove it, or choose another name")
        with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
            partial = Path(folder, FILE_NAME)
            _copy(source, partial)
            sync(partial)
            partial.rename(destination)
        sync(destination.parent)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"cannot copy {source} to {destination}: {error}") from None


def _copy(source: Path, copy: Path) -> None:
    if can_open(copy):
        _vacuum(source, copy)
        return
    with tempfile.TemporaryDirectory() as short:
        _vacuum(source, Path(short, FILE_NAME))
        shutil.move(Path(short, FILE_NAME), copy)


def _vacuum(source: Path, copy: Path) -> None:
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(f"{uri_of(source)}?mode=ro", uri=True)) as connection:
        connection.execute("VACUUM INTO ?", (uri_of(copy),))
