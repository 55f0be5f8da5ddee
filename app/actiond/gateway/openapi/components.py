"""Turns an action type's JSON Schemas into named components that client generators accept."""

import re
from collections.abc import Callable, Container
from typing import Any

from actiond.gateway.routes.common import ref
from actiond.model.action.files import FILE_MARK
from actiond.model.json.codec import Document
from actiond.model.schema.marks import MARKS

_SUBSCHEMA_KEYWORDS = frozenset(
    {"additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items", "not", "oneOf"}
    | {"prefixItems", "propertyNames", "then"}
)
_SUBSCHEMA_MAP_KEYWORDS = frozenset({"properties", "patternProperties"})
# Titles are omitted because client generators name classes after them, and equal titles clash.
_OMITTED_KEYWORDS = frozenset({"$defs", "$id", "$schema", "title", "discriminator"}) | MARKS


def pascal_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))


def unique_name(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}{number}"
    return candidate


def rewritten(schema: Any, change: Callable[[Document], Document]) -> Any:
    """Return a copy with `change` applied to every nested schema, innermost first."""
    if isinstance(schema, list):
        return [rewritten(each, change) for each in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _SUBSCHEMA_KEYWORDS:
            copy[keyword] = rewritten(value, change)
        elif keyword in _SUBSCHEMA_MAP_KEYWORDS:
            copy[keyword] = {name: rewritten(each, change) for name, each in value.items()}
    return change(copy)


def without_clashes(schema: Document) -> Document:
    """Drop `@x` where there is also an `x`, because client generators give both one name."""
    properties = schema.get("properties", {})
    clashing = {f"@{name}" for name in properties}.intersection(properties)
    return without(schema, clashing) if clashing else schema


def with_nothing_required(schema: Document) -> Document:
    return {keyword: value for keyword, value in schema.items() if keyword != "required"}


def without(schema: Document, names: Container[str]) -> Document:
    properties = {k: v for k, v in schema.get("properties", {}).items() if k not in names}
    required = [name for name in schema.get("required", ()) if name not in names]
    rest = with_nothing_required(schema)
    return rest | {"properties": properties} | ({"required": required} if required else {})


class Components:
    def __init__(self, built_in: dict[str, Document]) -> None:
        self.schemas = dict(built_in)

    def add(self, name: str, schema: Document) -> Document:
        """Add the schema under an unused name, and return a reference to it."""
        if self.schemas.get(name) != schema:
            name = unique_name(name, self.schemas)
            self.schemas[name] = schema
        return ref(name)

    def adopt(self, schema: Document, prefix: str) -> Callable[[Document], Document]:
        """Add the schema's `$defs`. Return a function that points any part of it at them."""
        names: dict[str, str] = {}
        for name in schema.get("$defs", ()):
            names[name] = unique_name(prefix + pascal_case(name), self.schemas)
            self.schemas[names[name]] = {}

        def convert(each: Document) -> Document:
            if FILE_MARK in each:
                return ref("MediaObject")
            each = {
                keyword: value
                for keyword, value in each.items()
                if keyword not in _OMITTED_KEYWORDS
            }
            if (target := each.get("$ref", "").removeprefix("#/$defs/")) in names:
                each |= ref(names[target])
            if each.get("type") == "array" and "prefixItems" not in each:
                each.setdefault("items", {})
            return without_clashes(each)

        for name, definition in schema.get("$defs", {}).items():
            self.schemas[names[name]] = rewritten(definition, convert)
        return lambda part: rewritten(part, convert)

    def resolve(self, schema: Document) -> Document:
        target = schema.get("$ref", "").rpartition("/")[2]
        return self.schemas[target] | schema if target in self.schemas else schema
