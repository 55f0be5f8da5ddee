"""Limits a result to the fields that its function's return annotation declares.

`-> Public` may return a subclass, another record or a dict that holds more, such as a password
hash. Pydantic applies annotations inside a model; this file applies them around one.
"""

import dataclasses
import types
import typing
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, RootModel
from pydantic.dataclasses import is_pydantic_dataclass
from typing_extensions import get_type_hints, is_typeddict

from actiond.sdk.encoding.encoder import ARRAYS, DumpedAs
from actiond.sdk.files import File, MediaObject

_NOT_ARRAYS = (Mapping, str, bytes, BaseModel)  # These are iterable too.


class _Record(NamedTuple):
    """A model, a dataclass or a TypedDict."""

    kind: type
    fields: dict[str, Any]  # The annotation of each field that may be shown.
    aliases: dict[str, str]
    is_open: bool


def as_declared(value: Any, annotation: Any) -> Any:
    """Return `value` without undeclared fields. A value of another type is left for validation."""
    return _narrowed(value, [annotation])


def _narrowed(value: Any, annotations: Iterable[Any]) -> Any:
    if value is None or isinstance(value, str | int | float | File):
        return value
    options = [option for annotation in annotations for option in _options(annotation)]
    if not options or Any in options or object in options:
        return value
    if isinstance(value, ARRAYS):
        return _narrowed_items(value, options)
    records = [record for option in options if (record := _record_for(option))]
    for kind in type(value).__mro__:
        for record in records:
            if record.kind is kind and (issubclass(kind, BaseModel) or is_pydantic_dataclass(kind)):
                return value if kind is type(value) else DumpedAs(kind, value)
            if record.kind is kind:
                return _only_declared(_members(value, record), record)
    mappings = [option for option in options if _is_a(option, Mapping) and not _record_for(option)]
    if mappings and isinstance(value, Mapping):
        members = [(get_args(option) or [Any])[-1] for option in mappings]
        return {key: _narrowed(member, members) for key, member in value.items()}
    is_record = isinstance(value, Mapping | BaseModel) or dataclasses.is_dataclass(type(value))
    if not (records and is_record) or isinstance(value, RootModel):
        return value
    record = max(records, key=lambda each: _fit(_members(value, each), each))
    return _only_declared(_members(value, record), record)


def _narrowed_items(items: Any, options: list[Any]) -> Any:
    arrays = [each for each in options if _is_a(each, Iterable) and not _is_a(each, _NOT_ARRAYS)]
    tuples = [get_args(each) for each in arrays if _is_a(each, tuple) and ... not in get_args(each)]
    tuples += [tuple(get_type_hints(each).values()) for each in arrays if hasattr(each, "_fields")]
    if isinstance(items, tuple | list) and (fixed := [t for t in tuples if len(t) == len(items)]):
        return list(map(_narrowed, items, zip(*fixed, strict=True)))
    annotations = [(get_args(each) or [Any])[0] for each in arrays]
    narrowed = (_narrowed(item, annotations) for item in items)
    # An iterator stays lazy, so that the encoder can give up on an endless one.
    return list(narrowed) if isinstance(items, list | tuple) else narrowed


def _options(annotation: Any) -> list[Any]:
    """Return the types that an annotation allows, with unions and wrappers taken apart."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType):
        return [option for argument in arguments for option in _options(argument)]
    if origin is Annotated:
        return _options(arguments[0])
    if isinstance(annotation, typing.NewType):
        return _options(annotation.__supertype__)
    if isinstance(annotation, TypeVar):
        return _options(annotation.__bound__ or Any)
    if hasattr(annotation, "__value__"):  # This is an alias made by the `type` statement.
        return _options(_bound(annotation.__value__, annotation.__type_params__, arguments))
    if _is_a(annotation, RootModel):
        return [annotation, *_options(annotation.model_fields["root"].annotation)]
    return [annotation]


def _bound(annotation: Any, parameters: Iterable[Any], arguments: Iterable[Any]) -> Any:
    """Replace the type variables in an annotation with a generic type's arguments."""
    given = dict(zip(parameters, arguments, strict=False))
    if isinstance(annotation, TypeVar):
        return given.get(annotation, annotation)
    if get_origin(annotation) and (used := getattr(annotation, "__parameters__", ())):
        return annotation[tuple(given.get(each, each) for each in used)]
    return annotation


def _is_a(annotation: Any, base: Any) -> bool:
    kind = get_origin(annotation) or annotation
    return isinstance(kind, type) and issubclass(kind, base)


def _record_for(annotation: Any) -> _Record | None:
    kind = get_origin(annotation) or annotation
    if not isinstance(kind, type) or not (record := _read_record(kind)):
        return None
    if not (arguments := get_args(annotation)):
        return record
    parameters = getattr(kind, "__parameters__", ())
    fields = {name: _bound(each, parameters, arguments) for name, each in record.fields.items()}
    return record._replace(fields=fields)


@lru_cache(maxsize=1024)
def _read_record(kind: Any) -> _Record | None:
    config = getattr(kind, "model_config", None) or getattr(kind, "__pydantic_config__", {})
    is_open = config.get("extra") == "allow"
    if issubclass(kind, BaseModel) or is_pydantic_dataclass(kind):
        shown = {name: each for name, each in kind.__pydantic_fields__.items() if not each.exclude}
        fields = {name: each.annotation for name, each in shown.items()}
        aliases = {name: each.serialization_alias or name for name, each in shown.items()}
        for name, each in getattr(kind, "model_computed_fields", {}).items():
            fields[name], aliases[name] = Any, each.alias or name
        return _Record(kind, fields, aliases, is_open)
    if is_typeddict(kind):
        # `ctx.save` takes any property for a MediaObject.
        is_open |= kind.__annotations__.keys() >= MediaObject.__annotations__.keys()
        names = list(kind.__annotations__)
    elif dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    else:
        return None
    hints = get_type_hints(kind, localns={kind.__name__: kind})
    return _Record(kind, {name: hints[name] for name in names}, {}, is_open)


def _members(value: Any, record: _Record) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    names = [name for name in record.fields if hasattr(value, name)]
    return {record.aliases.get(name, name): getattr(value, name) for name in names}


def _fit(members: Mapping[Any, Any], record: _Record) -> tuple[bool, int, int]:
    """Rank a union's records: by matching `Literal` fields, then by fields present and absent."""
    present = {
        name: members[key]
        for name in record.fields
        if (key := record.aliases.get(name, name)) in members
    }
    tags_match = all(
        member in get_args(record.fields[name])
        for name, member in present.items()
        if get_origin(record.fields[name]) is Literal
    )
    return tags_match, len(present), -len(record.fields)


def _only_declared(members: Mapping[Any, Any], record: _Record) -> dict[Any, Any]:
    fields = record.fields | {alias: record.fields[name] for name, alias in record.aliases.items()}
    return {
        key: _narrowed(member, [fields.get(key, Any)])
        for key, member in members.items()
        if key in fields or record.is_open or key in ("@context", "@id", "@type")
    }
