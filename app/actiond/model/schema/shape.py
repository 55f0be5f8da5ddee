"""Summarises which types and properties a JSON Schema allows, across references and unions."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from actiond.model.action.files import FILE_MARK
from actiond.model.json.codec import Document, RoundedFloat, as_number
from actiond.model.json.ld import as_list, single
from actiond.model.schema.marks import DECIMAL_MARK, EXTRA_MARK, aliases_in, properties_in

_JSON_TYPES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}


class Shape:
    """The merged view of some schemas. `types` omits null, and is empty if they name no type."""

    def __init__(
        self,
        schemas: Iterable[Any] = (),
        definitions: Document | None = None,
        cache: dict[tuple[int, ...], "Shape"] | None = None,
    ) -> None:
        # Related shapes share one cache, so a recursive schema yields only a finite number of them.
        self._cache = {} if cache is None else cache
        self.schemas = [schema for schema in schemas if isinstance(schema, dict)]
        self._definitions = definitions or {}
        self._branches: list[Document] = []
        self._properties: dict[str, Shape] = {}
        pending: list[Any] = list(self.schemas)
        while pending:
            schema = pending.pop()
            if isinstance(schema, dict) and not any(schema is seen for seen in self._branches):
                self._branches.append(schema)
                pending.append(self._definitions.get(schema.get("$ref", "").rpartition("/")[2]))
                for keyword in ("anyOf", "oneOf", "allOf"):
                    pending += schema.get(keyword, ())
        self.names = {name for branch in self._branches for name in properties_in(branch)}
        self.aliases = {k: v for branch in self._branches for k, v in aliases_in(branch).items()}
        self.required = {name for branch in self._branches for name in branch.get("required", ())}
        self.is_file = any(FILE_MARK in branch for branch in self._branches)
        self.is_model = any("properties" in branch for branch in self._branches)
        self.is_secret = any(branch.get("format") == "password" for branch in self._branches)
        objects = [branch for branch in self._branches if branch.get("type") == "object"]
        self.is_closed = bool(objects) and all(
            each.get(EXTRA_MARK) == "refuse" or each.get("additionalProperties") is False
            for each in objects
        )
        self.is_decimal = any(DECIMAL_MARK in branch for branch in self._branches)
        self.types: set[str] = set()
        for branch in self._branches:
            constants = [*branch.get("enum", ()), branch.get("const")]
            self.types.update(as_list(branch.get("type")))
            self.types.update(_JSON_TYPES.get(type(value), "null") for value in constants)
        self.types.discard("null")
        self.is_free_text = not self.types or any(
            "string" in as_list(branch.get("type")) and not branch.keys() & {"format", "enum"}
            for branch in self._branches
        )
        self.is_list = self.types == {"array"}
        self.is_number = bool(self.types & {"integer", "number"})

    @cached_property
    def items(self) -> "Shape":
        return self._of(
            schema
            for branch in self._branches
            for schema in (branch.get("items"), *branch.get("prefixItems", ()))
        )

    @cached_property
    def _other_properties(self) -> "Shape":
        return self._of(branch.get("additionalProperties") for branch in self._branches)

    @property
    def one(self) -> "Shape":
        """The shape of an item if this is a list, and otherwise this shape."""
        return self.items if self.is_list else self

    @cached_property
    def innermost(self) -> "Shape":
        """The shape that is left when all enclosing lists are removed."""
        seen = [self]
        while seen[-1].is_list and seen[-1].items not in seen:
            seen.append(seen[-1].items)
        return seen[-1]

    def child(self, name: str) -> "Shape":
        if name not in self.names:
            return self._other_properties
        if name not in self._properties:
            self._properties[name] = self._of(
                properties_in(branch).get(name) for branch in self._branches
            )
        return self._properties[name]

    def at(self, path: Iterable[str]) -> "Shape":
        shape = self
        for name in path:
            shape = shape.one.child(name)
        return shape

    def respelled(self, value: Any) -> Any:
        """Convert `value` to the equivalent JSON-LD spelling that a typed parameter takes."""
        if value is None or not self.types:
            return value
        if self.is_list:
            return [self.items.respelled(item) for item in as_list(value)]
        if "array" not in self.types:
            value = single(value)
        if isinstance(value, dict) and "object" not in self.types:
            return value["@id"] if value.keys() == {"@id"} else value.get("@value", value)
        if isinstance(value, str) and "string" not in self.types:
            if self.is_file:
                return {"@type": "MediaObject", "contentUrl": value}
            if "@id" in self.names:
                return {"@id": value}
            # pydantic takes "2" for an int, but not for a Literal[1, 2].
            if any(branch.keys() & {"enum", "const"} for branch in self._branches):
                return self.with_numbers(value)
        return value

    def with_numbers(self, value: Any) -> Any:
        """Copy `value`, converting text to a number wherever the schema needs one."""
        if not self._branches:
            return value
        if isinstance(value, dict):
            return {name: self.child(name).with_numbers(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.items.with_numbers(item) for item in value]
        if self.is_number and "string" not in self.types:
            return value if (number := as_number(value)) is None else number
        return value

    def with_exact_decimals(self, value: Any) -> Any:
        """Copy `value`, writing a `Decimal` as text wherever a float would lose digits."""
        if not self._branches:
            return value
        if isinstance(value, dict):
            return {key: self.child(key).with_exact_decimals(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.items.with_exact_decimals(item) for item in value]
        return value.text if self.is_decimal and isinstance(value, RoundedFloat) else value

    def _of(self, schemas: Iterable[Any]) -> "Shape":
        distinct = {id(schema): schema for schema in schemas if isinstance(schema, dict)}
        if (key := tuple(distinct)) not in self._cache:
            self._cache[key] = Shape(distinct.values(), self._definitions, self._cache)
        return self._cache[key]


def shape_of(schema: Document) -> Shape:
    return Shape([schema], schema.get("$defs"))
