"""Writes an action that a caller built in Python, so that its handler reads back the same values.

A model's dump is its output form. Its input form differs: secrets are revealed, fields go by their
validation aliases, computed fields are left out and excluded fields are kept.
"""

import dataclasses
import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    RootModel,
    Secret,
    SecretBytes,
    SecretStr,
    TypeAdapter,
)
from pydantic.dataclasses import is_pydantic_dataclass
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from actiond.model.json.codec import Document, RoundedFloat, dumps, dumps_as_sent
from actiond.sdk.encoding.encoder import Encoder, Saver
from actiond.sdk.files import File

_SECRETS = (SecretStr, SecretBytes, Secret)


class InputEncoder(Encoder):
    """Encodes an action's input. `secrets` collects the text of each secret that it reveals."""

    def __init__(self, files: Saver, room: float = math.inf) -> None:
        super().__init__(files, room)
        self.secrets: list[str] = []

    def encode(self, value: Any) -> str:
        self._has_rounded = False
        plain = self._plain(value)
        text = dumps(plain)  # This also refuses NaN.
        return dumps_as_sent(plain) if self._has_rounded else text

    def _plain(self, value: Any) -> Any:
        if type(value) is RoundedFloat:
            self._has_rounded = True
        return super()._plain(value)

    def _simpler(self, value: Any) -> Any:
        if isinstance(value, _SECRETS):
            revealed = to_jsonable_python(value.get_secret_value())
            if isinstance(revealed, str):
                self.secrets.append(revealed)
            return revealed
        if _is_model(value):
            dumped = TypeAdapter(type(value)).dump_python(
                value, mode="json", by_alias=False, round_trip=True, fallback=self._from_numpy
            )
            return _input_form(value, dumped)
        if _is_dataclass(value):
            return _dataclass_input(
                value, {name: getattr(value, name) for name in _init_fields(value)}
            )
        return super()._simpler(value)


def _is_model(value: Any) -> bool:
    return isinstance(value, BaseModel) or is_pydantic_dataclass(type(value))


def _is_dataclass(value: Any) -> bool:
    return dataclasses.is_dataclass(type(value)) and not isinstance(value, File)


def _init_fields(value: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(value) if field.init]


def _input_form(value: Any, dumped: Any) -> Any:
    """Correct a dump from the value that it was made of.

    The dump is the starting point because it applies the serializers of custom types.
    """
    if isinstance(value, (*_SECRETS, Path, File)):
        return value
    if isinstance(value, RootModel):
        return _input_form(value.root, dumped)
    if isinstance(dumped, dict):
        if _is_model(value):
            return _model_input(value, dumped)
        if _is_dataclass(value):
            names = [name for name in _init_fields(value) if name in dumped]
            members = {name: _input_form(getattr(value, name), dumped[name]) for name in names}
            return _dataclass_input(value, members)
        if isinstance(value, Mapping) and len(value) == len(dumped):
            keys_match = dumped.keys() == value.keys()
            values = [value[key] for key in dumped] if keys_match else value.values()
            return dict(zip(dumped, map(_input_form, values, dumped.values()), strict=True))
    elif isinstance(dumped, list) and isinstance(value, Collection) and len(value) == len(dumped):
        return list(map(_input_form, value, dumped))
    return dumped


def _model_input(model: Any, dumped: Document) -> Document:
    kind = type(model)
    fields: dict[str, FieldInfo] = kind.__pydantic_fields__
    config = kind.model_config if isinstance(model, BaseModel) else kind.__pydantic_config__
    extra = getattr(model, "model_extra", None) or {}
    is_reshaped = not dumped.keys() <= fields.keys() | extra.keys()  # by a model serializer
    document = dict(extra)
    for name, field in fields.items():
        if field.init is False and not isinstance(model, BaseModel):
            continue
        if name in dumped and not is_reshaped:
            member = _input_form(getattr(model, name), dumped[name])
        elif field.exclude or field.exclude_if or is_reshaped:
            member = getattr(model, name)
        else:
            continue  # The field belongs to a subclass of the annotated class.
        alias = field.validation_alias if config.get("validate_by_alias", True) else None
        _put(document, _path_for(alias or name), member)
    return document


def _dataclass_input(value: Any, members: Document) -> Document:
    """Put the members of a standard dataclass under the aliases that its fields declare."""
    hints: dict[str, Any] = {}
    with suppress(NameError):  # A name that was imported only for type checking holds no alias.
        hints = get_type_hints(type(value), include_extras=True)
    document: Document = {}
    for field in dataclasses.fields(value):
        if field.name in members:
            notes = (field.default, *getattr(hints.get(field.name), "__metadata__", ()))
            aliases = (each.validation_alias for each in notes if isinstance(each, FieldInfo))
            _put(document, _path_for(next(filter(None, aliases), field.name)), members[field.name])
    return document


def _path_for(alias: str | AliasPath | AliasChoices) -> list[str | int]:
    if isinstance(alias, AliasChoices):
        return min(map(_path_for, alias.choices), key=len)
    return alias.path if isinstance(alias, AliasPath) else [alias]


def _put(node: Any, path: list[str | int], value: Any) -> None:
    step, *rest = path
    if isinstance(step, int):
        node.extend([None] * (max(step + 1, -step) - len(node)))
    elif step not in node:
        node[step] = None
    if not rest:
        node[step] = value
        return
    if node[step] is None:
        node[step] = [] if isinstance(rest[0], int) else {}
    _put(node[step], rest, value)
