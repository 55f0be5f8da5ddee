"""Reads a result's JSON back as the type that its function's return annotation gives."""

import inspect
import json
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, Protocol

from pydantic import TypeAdapter, ValidationError

from actiond.model.errors import FieldError, Invalid
from actiond.sdk.files import File


class Fetcher(Protocol):
    def fetch(self, media: Mapping[str, Any], /) -> File: ...


class ResultReader:
    """Without a usable annotation, a result is read as plain JSON."""

    def __init__(self, annotation: Any) -> None:
        self.annotation = annotation
        self._adapter: TypeAdapter[Any] | None = None
        if annotation not in (Any, object):
            with suppress(Exception):  # pydantic has many errors for a type that it cannot read.
                adapter = TypeAdapter(annotation)
                adapter.rebuild()
                self._adapter = adapter

    @property
    def is_typed(self) -> bool:
        return self._adapter is not None

    def read(self, text: str, files: Fetcher) -> Any:
        """Fetch the file of each `Path` or `File`. Raise Invalid if the type does not fit."""
        if self._adapter is None:
            return json.loads(text)
        try:
            return self._validated(self._adapter, text, files)
        except ValidationError as error:
            raise as_invalid(error) from None

    def _validated(self, adapter: TypeAdapter[Any], text: str, files: Fetcher) -> Any:
        try:
            return adapter.validate_json(text, context=files)
        except ValidationError as error:
            if error.errors()[0]["type"] == "json_invalid":  # pydantic refuses a lone surrogate.
                return adapter.validate_python(json.loads(text), context=files)
            # A `Path` is stored as a MediaObject, so pydantic refuses just those that were paths.
            refused = [each["input"] for each in error.errors() if _is_media(each["input"])]
            if not refused:
                raise
        paths = {media["contentUrl"]: files.fetch(media).path for media in refused}

        def as_path(node: dict[str, Any]) -> Any:
            return paths.get(node["contentUrl"], node) if _is_media(node) else node

        with_paths = json.loads(text, object_hook=as_path)
        try:
            # As JSON a path would be text, so `str | Path` would read it as a `str`.
            return adapter.validate_python(with_paths, context=files)
        except ValidationError:  # A strict model takes its dates and such only from JSON.
            return adapter.validate_json(json.dumps(with_paths, default=str), context=files)


def as_invalid(error: ValidationError) -> Invalid:
    """Leave out the refused values, which may be secrets."""
    return Invalid(
        *(
            FieldError("".join(f"/{step}" for step in each["loc"]), each["msg"])
            for each in error.errors(include_url=False, include_input=False)
        )
    )


def _is_media(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("contentUrl"), str)


def reader_of(annotation: Any) -> ResultReader:
    try:
        # `int | str` equals `str | int`, but they may read the same JSON differently.
        return _cached_reader(annotation, repr(annotation))
    except TypeError:  # An annotation's metadata need not be hashable.
        return ResultReader(annotation)


@lru_cache(maxsize=1024)
def _cached_reader(annotation: Any, _spelling: str) -> ResultReader:
    return ResultReader(annotation)


def reader_of_return(function: Callable[..., Any]) -> ResultReader:
    while isinstance(function, partial):
        function = function.func
    if inspect.isclass(function):
        return reader_of(function)
    annotated = inspect.unwrap(function if inspect.isroutine(function) else function.__call__)  # type: ignore[operator]
    annotation = getattr(annotated, "__annotations__", {}).get("return", Any)
    if type(annotation) is not type and annotation is not Any:
        # Only this annotation is resolved, as a parameter's may be imported for type checking only.
        holder = SimpleNamespace(__annotations__={"returns": annotation})
        try:
            names = getattr(annotated, "__globals__", {})
            annotation = typing.get_type_hints(holder, names, {}, include_extras=True)["returns"]
        except Exception:
            annotation = Any
    return reader_of(annotation)
