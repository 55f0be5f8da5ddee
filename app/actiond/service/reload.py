"""Noticing, for `--reload`, that the pools' code or config has changed."""

import contextlib
import logging
import os
import sys
from collections.abc import Iterator
from importlib.util import cache_from_source, find_spec
from pathlib import Path

import structlog
import watchfiles

from actiond.model.errors import SetupError
from actiond.pool.options import PoolOptions
from actiond.sdk.loading.config import read_config

log = structlog.get_logger()
# watchfiles logs each change, and a log file in a watched folder would then change for ever.
logging.getLogger("watchfiles").setLevel(logging.WARNING)

_NOT_SOURCE = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Sources:
    """Watches each source folder separately, because a recursive watch cannot skip folders."""

    def __init__(self, pools: list[PoolOptions], data: Path | None = None) -> None:
        self._roots = {root for pool in pools for root in _roots_of(pool.target)}
        self._config = pools[0].config
        self._files = {Path(pool.target).resolve() for pool in pools if os.path.isfile(pool.target)}
        if self._config:
            self._files.add(Path(self._config).resolve())
        self._data = data.resolve() if data else None
        self._watch()

    def changed(self) -> bool:
        """Return whether the pools should restart, after waiting for a burst of changes to end."""
        paths = {Path(path) for _, path in next(self._changes)}
        if any(path in self._folders or self._is_source_folder(path) for path in paths):
            known, earlier = self._folders, self._changes
            self._watch()
            paths |= {Path(path) for _, path in next(earlier)}
            paths |= {path for folder in self._folders - known for path in folder.glob("*.py")}
        edited = sorted(filter(self._matters, paths))
        if not edited:
            return False
        for path in edited:
            # Python's cache misses an edit that keeps the size and comes within the same second.
            with contextlib.suppress(OSError):
                os.unlink(cache_from_source(str(path)))
        try:
            read_config(self._config)
        except SetupError as error:
            log.error("not reloading", cause=str(error))
            return False
        log.info("reloading", changed=str(edited[0]))
        return True

    def _matters(self, path: Path) -> bool:
        is_code = path.suffix == ".py" and not path.name.startswith(".")
        return path in self._files or (is_code and path.parent in self._folders)

    def _watch(self) -> None:
        while True:
            self._folders = {folder for root in self._roots for folder in self._walk(root)}
            self._changes = watchfiles.watch(
                *self._folders | {path.parent for path in self._files if path.parent.is_dir()},
                watch_filter=None,
                recursive=False,
                rust_timeout=1,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            with contextlib.suppress(FileNotFoundError):  # A folder was removed after the walk.
                next(self._changes)  # The first `next` starts the watch.
                return

    def _walk(self, root: Path) -> Iterator[Path]:
        for parent, names, _ in os.walk(root):
            names[:] = [name for name in names if self._is_source_folder(Path(parent, name))]
            yield Path(parent)

    def _is_source_folder(self, path: Path) -> bool:
        return (
            path != self._data
            and not path.name.startswith(".")
            and path.name not in _NOT_SOURCE
            and os.path.isdir(path)
            and not any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS)
        )


def _roots_of(target: str) -> list[Path]:
    """Return the folders from which a target imports its own code."""
    if target.endswith(".py") or "/" in target:
        folder = Path(target).resolve().parent
        while (folder / "__init__.py").exists() and (folder.parent / "__init__.py").exists():
            folder = folder.parent
        return [Path.cwd() if Path.cwd() in folder.parents else folder]
    package = target.partition(".")[0]
    spec = find_spec(package) if package and package not in sys.stdlib_module_names else None
    folders = [Path(each).resolve() for each in (spec and spec.submodule_search_locations) or ()]
    return [Path.cwd(), *(each for each in folders if _NOT_SOURCE.isdisjoint(each.parts))]
