"""Turns what a caller gives into an action of plain JSON values and paths."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, cast

from actiond.model.action.ids import new_id
from actiond.model.errors import SetupError
from actiond.model.json.codec import Document, read_float
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.sdk.files import File
from actiond.sdk.loading.handlers import class_handlers, function_handler
from actiond.sdk.prepared import Prepared
from actiond.sdk.worker import BaseWorker

Submittable: TypeAlias = Prepared[Any] | Mapping[str, Any] | str | Callable[..., Any]


def document_for(action: Submittable, properties: Mapping[str, Any]) -> Document:
    if isinstance(action, Prepared):
        if properties:
            raise TypeError("give a prepared action its inputs in prepare, and the rest in options")
        action = action.document
    elif isinstance(action, str):
        action = {"@type": action}
    elif callable(action):
        action = {"@type": _type_of(getattr(action, "__func__", action))}
    if not isinstance(action, Mapping):
        kind = type(action).__name__
        raise TypeError(f"submit a dict, a type's name or an @action function, not a {kind}")
    return cast(Document, plain_value({**action, **properties}, "the action"))


def plain_value(value: Any, label: str) -> Any:
    """Return the value as plain JSON, but for each `Path` and `File` that is yet to be uploaded."""
    paths = _Paths()
    try:
        text = InputEncoder(paths).encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"{label} cannot be written as JSON: {error}") from None
    return json.loads(text, object_hook=paths.restore, parse_float=read_float)


def result_type_of(action: Submittable) -> Any:
    return action.returns if isinstance(action, Prepared) else Any


@functools.lru_cache(maxsize=1024)
def _type_of(handler: Callable[..., Any]) -> str:
    try:
        if not (inspect.isclass(handler) and issubclass(handler, BaseWorker)):
            return function_handler(handler).definition.name
        first, *others = class_handlers(handler)
    except SetupError as error:
        raise TypeError(str(error)) from None
    if others:
        raise TypeError(f"{handler.__name__} has several actions: give one, as in {first.label}")
    return first.definition.name


class _Paths:
    """Replaces paths with placeholders during encoding, so that they can be uploaded later."""

    def __init__(self) -> None:
        self._mark = new_id()
        self._paths: list[Path | File] = []

    def save(self, path: Path, properties: Mapping[str, Any]) -> Document:
        self._paths.append(
            File(path, properties["name"], properties["encodingFormat"]) if properties else path
        )
        return {self._mark: len(self._paths) - 1}

    def restore(self, node: Document) -> Any:
        return self._paths[node[self._mark]] if self._mark in node else node
