"""The file of `--config`: a TOML table for each worker class."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from actiond.model.errors import SetupError

Config: TypeAlias = dict[str, dict[str, Any]]


def read_config(path: str | Path | None) -> Config:
    if path is None:
        return {}
    try:
        tables = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise SetupError(f"cannot read the config {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 (at byte {error.start}): save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}") from None
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise SetupError(f"{path}: {name!r} is in no table; put it under [ItsWorkerClass]")
    return tables


def unused_tables(config: Config, classes: Collection[str]) -> dict[str, str | None]:
    """Map each table that names none of these classes to the class that was probably meant."""
    lacking = {_normalized(name): name for name in classes if name not in config}
    unread: dict[str, str | None] = {}
    for table in config:
        if table not in classes:
            near = get_close_matches(_normalized(table), lacking, n=1, cutoff=0.75)
            unread[table] = lacking[near[0]] if near else None
    return unread


def _normalized(name: str) -> str:
    return name.lower().removesuffix("action").removesuffix("worker")
