"""Copies a SQLite store while it is in use."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from actiond.model.problems import SetupError
from actiond.store.sqlite import FILE_NAME


def back_up(data: Path, destination: Path) -> None:
    """The copy shows one moment, and appears under its name only when it is whole."""
    source = data.absolute() / FILE_NAME
    if not source.is_file():
        raise SetupError(f"there is no store in {data}: name the data folder with --data")
    if destination.exists():
        raise SetupError(f"{destination} exists: remove it, or choose another name")
    try:
        with (
            tempfile.TemporaryDirectory(dir=destination.parent) as folder,
            closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as connection,
        ):
            partial = Path(folder, FILE_NAME)
            partial.touch(mode=0o600)
            connection.execute("VACUUM INTO ?", (str(partial.absolute()),))
            with partial.open("rb") as copy:
                os.fsync(copy.fileno())
            partial.rename(destination)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"cannot copy {source} to {destination}: {error}") from None
