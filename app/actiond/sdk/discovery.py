"""Importing a target, and finding the handlers in it."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from actiond.model.catalog import Catalog
from actiond.model.definition import Definition
from actiond.model.ids import new_id
from actiond.model.problems import SetupError
from actiond.sdk.decorator import declaration_of
from actiond.sdk.errors import describe
from actiond.sdk.handlers import Handler, class_handlers, function_handler, is_complete
from actiond.sdk.worker import BaseWorker, overrides


def definitions_of(target: str) -> list[Definition]:
    """The action types that a file or a module serves. This imports it."""
    return [handler.definition for handler in handlers_of(target)]


def handlers_of(target: str) -> list[Handler]:
    members = list({id(value): value for value in vars(_load(target)).values()}.values())
    classes = [each for each in members if _is_worker_class(each)]
    found = [function_handler(each) for each in members if declaration_of(each)]
    for owner in classes:
        is_base = any(owner in other.__mro__[1:] for other in classes)
        if is_complete(owner) or not (is_base or _is_bare(owner)):
            found += class_handlers(owner)
    handlers = _one_per_queue(found)
    if not handlers:
        raise SetupError(
            f"{target} has no handlers: decorate a function with @action, or subclass Worker"
        )
    Catalog([handler.definition for handler in handlers])  # refuses routes that clash
    return handlers


def _is_worker_class(value: object) -> bool:
    return (
        issubclass(type(value), type)
        and issubclass(value, BaseWorker)  # type: ignore[arg-type]
        and not inspect.isabstract(value)
    )


def _is_bare(owner: type[BaseWorker]) -> bool:
    """Whether it is `Worker` itself, or only adds hooks for other classes to inherit."""
    return not hasattr(owner, "template") and not overrides(owner, "handle_action")


def _one_per_queue(found: list[Handler]) -> list[Handler]:
    """A subclass takes the place of its base."""
    kept: dict[str, Handler] = {}
    for handler in sorted(found, key=lambda each: len(each.owner.__mro__) if each.owner else 0):
        name = handler.definition.name
        if (rival := kept.get(name)) and not (
            handler.owner and rival.owner in handler.owner.__mro__[1:]
        ):
            raise SetupError(
                f"{rival.label} and {handler.label} both handle {name}: give one another type"
            )
        kept[name] = handler
    return list(kept.values())


def _load(target: str) -> ModuleType:
    is_file = target.endswith(".py") or "/" in target
    if is_file and not Path(target).is_file():
        raise SetupError(f"{target} is not a file: name a Python file, or a module")
    try:
        if is_file:
            return _load_file(Path(target).resolve())
        _search_first(Path.cwd())
        return importlib.import_module(target)
    except (Exception, SystemExit) as error:
        raise SetupError(f"cannot import {target}: {_cause(error)}") from error


def _load_file(path: Path) -> ModuleType:
    name = path.stem
    if loaded := sys.modules.get(name):
        if getattr(loaded, "__file__", None) == str(path):
            return loaded
        name = f"{name}_{new_id()[-12:]}"
    _search_first(path.parent)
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


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _cause(error: BaseException) -> str:
    """The error, and the line of the module that was being imported."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.name == "<module>"]
    where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r}){where}"
    return f"{type(error).__name__}: {describe(error)}{where}"
