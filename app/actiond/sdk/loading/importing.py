"""Imports a target, which is a file or a module, and explains why an import failed."""

import ast
import importlib
import importlib.util
import os
import re
import site
import sys
import traceback
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from actiond.model.action.ids import new_id
from actiond.model.errors import SetupError
from actiond.sdk.errors import describe
from actiond.sdk.running.forks import ExitIfForked


def import_target(target: str) -> ModuleType:
    exists = os.path.isfile(target)
    is_file = target.endswith(".py") or "/" in target or (exists and "." in target)
    if re.search(r":\w+$", target) and not exists:
        raise SetupError(f"{target}: leave out the colon and what follows; all handlers are served")
    if is_file and not exists:
        raise SetupError(f"{target} is not a file: name a Python file, or a module")
    folder = Path(target).resolve().parent if is_file else Path.cwd()
    try:
        with ExitIfForked():
            if is_file:
                return _import_file(Path(target).resolve())
            _search_first(folder)
            return importlib.import_module(target)
    except (Exception, SystemExit) as error:
        cause = _cause(error) + _advice(error, folder)
        raise SetupError(f"cannot import {target}: {cause}") from error


def _import_file(path: Path) -> ModuleType:
    """Import a file as a member of its package if it has one, and otherwise as a script."""
    packages = sum(1 for _ in takewhile(lambda up: (up / "__init__.py").is_file(), path.parents))
    level = _deepest_relative_import(path)
    depth = max(level, packages)
    root = path.parents[depth]
    # An installed file, such as a built-in worker's, must not import from the working folder.
    if str(root) not in sys.path and Path.cwd() in root.parents:
        _search_last(Path.cwd())
    if not depth:
        _search_first(root)
        return _import_script(path)
    _search_before_installed(root)
    _search_last(path.parent)  # Siblings can be imported by their bare names, and hide nothing.
    member = path.parent if path.stem == "__init__" else path.with_suffix("")
    parts = member.relative_to(root).parts
    if obstacle := _obstacle_to_membership(path, root, parts):
        if level:
            raise ImportError(f"a relative import needs {obstacle}")
        return _import_script(path)
    name = ".".join(parts)
    sys.meta_path.insert(0, ImportAlias(path, name))
    return importlib.import_module(name)


def _obstacle_to_membership(path: Path, root: Path, parts: tuple[str, ...]) -> str | None:
    """Return what the file needs before it can be imported by its dotted name, or None."""
    if dotted := [part for part in parts if "." in part]:
        return f"names without dots: rename {dotted[0]!r}"
    if path.suffix != ".py":
        return f"a name that ends in .py: rename {path.name!r}"
    package = importlib.util.find_spec(parts[0])
    folders = (package and package.submodule_search_locations) or ()
    if root / parts[0] not in (Path(folder).resolve() for folder in folders):
        return f"a package name that no other module has: rename {parts[0]!r}"
    return None


def _import_script(path: Path) -> ModuleType:
    name = path.stem.replace(".", "_")  # With a dot, pickle would look for a package.
    if loaded := sys.modules.get(name):
        if getattr(loaded, "__file__", None) == str(path):
            return loaded
        name = f"{name}_{new_id()[-12:]}"
    sys.meta_path.insert(0, ImportAlias(path, name))
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec, "a spec with a loader is always made"
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _deepest_relative_import(path: Path) -> int:
    """Count top-level imports only, as one under `try` or `if` may serve another way to run."""
    statements = ast.parse(path.read_bytes(), path).body
    return max((each.level for each in statements if isinstance(each, ast.ImportFrom)), default=0)


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _search_before_installed(folder: Path) -> None:
    """Let the folder shadow an installed copy of its package, but not the standard library."""
    if str(folder) not in sys.path:
        installed = {*site.getsitepackages(), site.getusersitepackages()}
        places = (index for index, entry in enumerate(sys.path) if entry in installed)
        sys.path.insert(next(places, len(sys.path)), str(folder))


def _search_last(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _cause(error: BaseException) -> str:
    """Describe the error, with the line of the module that was being imported."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.name == "<module>"]
    where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r}){where}"
    return f"{type(error).__name__}: {describe(error)}{where}"


def _advice(error: BaseException, folder: Path) -> str:
    """Return a hint for the errors whose own message hides the cause."""
    if isinstance(error, SyntaxError | ValueError) and "cannot contain null bytes" in str(error):
        return ". It may be UTF-16: save it as UTF-8"
    if isinstance(error, SyntaxError) and "'utf-8' codec" in str(error):
        return ". Save it as UTF-8"
    if isinstance(error, ImportError) and error.name:
        name = error.name.partition(".")[0]
        is_own = name == folder.name or (folder / f"{name}.py").exists() or (folder / name).exists()
        if is_own and name in sys.stdlib_module_names:
            return f". The name {name!r} is taken by Python's own module: rename yours"
    return ""


class ImportAlias(MetaPathFinder, Loader):
    """Resolves every other import of `file` to the module `name`, so that the file runs once.

    `app/tasks.py` can be reached as `tasks` and as `app.tasks`, and Python would run it for each.
    """

    def __init__(self, file: Path, name: str) -> None:
        self._file = file
        self._name = name

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_other_name = fullname != self._name and fullname.rpartition(".")[2] == self._file.stem
        if is_other_name and self._name in sys.modules:
            found = PathFinder.find_spec(fullname, path)
            if found and found.origin and Path(found.origin).resolve() == self._file:
                return ModuleSpec(fullname, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules[self._name]
