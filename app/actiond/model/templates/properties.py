"""A template as a tree of properties, each with its annotation and its plain value."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from actiond.model.errors import FieldError, SetupError
from actiond.model.json.codec import Document, as_number
from actiond.model.json.ld import Spelling, as_list, bare, single
from actiond.model.schema.shape import Shape
from actiond.model.templates.annotation import Specification, parse_specification
from actiond.model.text import pointer

Path: TypeAlias = tuple[str, ...]

INPUT = "-input"
OUTPUT = "-output"
_UNANNOTATED = Specification()


@dataclass
class Property:
    """A template's property. `children` are a node's properties; `default` fills an absent one."""

    path: Path = ()
    spec: Specification = _UNANNOTATED
    default: Any = None
    options: list[Any] | None = None
    children: dict[str, "Property"] = field(default_factory=dict)
    is_implied: bool = True  # The node is added even if the request leaves it out.

    @cached_property
    def annotated(self) -> dict[str, "Property"]:
        """The children that have an annotation, or lead to one."""
        return {
            name: child
            for name, child in self.children.items()
            if child.spec is not _UNANNOTATED or child.annotated
        }

    @cached_property
    def is_required(self) -> bool:
        if self.spec is _UNANNOTATED:
            return any(child.is_required for child in self.annotated.values())
        return self.spec.required and self.default is None

    def walk(self) -> Iterator["Property"]:
        for child in self.annotated.values():
            yield child
            yield from child.walk()

    def at(self, path: Path) -> "Property | None":
        if not path:
            return self
        return self.children[path[0]].at(path[1:]) if path[0] in self.children else None

    def schema(self, typed: Shape) -> Document:
        """Return the schema of what the annotations require beyond the types in `typed`."""
        schema = self.spec.value_schema()
        if self.annotated:
            schema = {"type": "object", "properties": {}}
            for name, child in self.annotated.items():
                schema["properties"][name] = child.schema(typed.child(name))
                if child.is_required:
                    schema.setdefault("required", []).append(name)
        elif self.options is not None:
            schema["enum"] = [self.spec.typed(bare(option)) for option in self.options]
        if self.spec.readonly and not self.annotated:
            allowed = [self.spec.typed(bare(value)) for value in as_list(self.default)]
            schema["enum" if allowed else "not"] = allowed or {}
        if self.spec.multiple or typed.is_list:
            schema = {"type": "array", "items": schema}
        elif not (typed.types or "type" in schema or "enum" in schema):
            schema["maxItems"] = 1
        notes = {"description": self.spec.description, "default": self.default}
        return schema | {keyword: note for keyword, note in notes.items() if note is not None}

    def respell(self, node: Document, spelling: Spelling, shape: Shape) -> None:
        """Give the annotated paths in `node` their plain spelling."""
        for name, child in self.annotated.items():
            if node.get(name) is None:
                continue
            inner = shape.child(name)
            values = [child._respelled(v, spelling, inner.one) for v in as_list(node[name])]
            node[name] = values if "array" in inner.types else single(values)

    def _respelled(self, value: Any, spelling: Spelling, shape: Shape) -> Any:
        if not isinstance(value, dict):
            return value
        if value.keys() == {"@value"}:
            return value["@value"]
        value = spelling.with_plain_keys(value, {*self.children, *shape.names}, self.path)
        self.respell(value, spelling, shape)
        return value

    def fill_in(self, node: Document) -> None:
        """Add to `node` the plain properties and default values that it leaves out."""
        own_id = self.children["@id"].default if "@id" in self.children else None
        is_other_node = own_id is not None and node.get("@id", own_id) != own_id
        for name, child in self.children.items():
            if is_other_node and name not in self.annotated:
                continue
            if name in node and (node[name] is not None or name not in self.annotated):
                for value in as_list(node[name]) if child.children else ():
                    if isinstance(value, dict):
                        child.fill_in(value)
            elif child.default is not None:
                node[name] = deepcopy(child.default)
            elif child.children and child.is_implied:
                implied: Document = {}
                child.fill_in(implied)
                if implied:
                    node[name] = [implied] if child.spec.multiple else implied

    def view(self, node: Document, faults: list[FieldError]) -> Document:
        """Copy `node` for validation, reducing equivalent JSON-LD values to one form."""
        seen = dict(node)
        for name, child in self.annotated.items():
            value = seen.pop(name, None)
            if value is None and name == "url" and self.path:
                value = node.get("@id")
            if value is None and child.spec is _UNANNOTATED:
                value = {} if child.is_required else None
            if value is None or (child.spec.required and value in ("", [])):
                continue
            if child.spec.multiple or isinstance(value, list):
                seen[name] = [child._view_value(item, faults) for item in as_list(value)]
            else:
                seen[name] = child._view_value(value, faults)
        return seen

    def _view_value(self, value: Any, faults: list[FieldError]) -> Any:
        if self.annotated:
            value = {"@id": value} if isinstance(value, str) else value
            return self.view(value, faults) if isinstance(value, dict) else value
        if self.options is not None or self.spec.readonly or self.spec.value_schema():
            value = bare(value)
        spec, number = self.spec, as_number(value)
        if number is not None and spec.is_off_step(0) and spec.is_off_step(number):
            detail = f"must be {spec.min} plus a multiple of {spec.step}"
            faults.append(FieldError(pointer(*self.path), detail))
        return value


def parse_properties(node: Document, suffix: str, spelling: Spelling, path: Path = ()) -> Property:
    """Return the tree of a template's `-input` annotations, or of its `-output` ones."""
    node = {spelling.term(key): value for key, value in node.items()}
    parent = Property(path)
    for name in dict.fromkeys(key.removesuffix(INPUT).removesuffix(OUTPUT) for key in node):
        given, child = node.get(name), Property((*path, name))
        has_spec = name + suffix in node
        if isinstance(given, list) and has_spec and not _has_annotations(given):
            child.options = given or None
        elif isinstance(given, dict) or _has_annotations(given):
            if not isinstance(single(given), dict):
                raise SetupError(f"{'.'.join(child.path)}: annotate one node, not a list of them")
            child = parse_properties(single(given), suffix, spelling, child.path)
            is_asked_for = name + INPUT in node or name + OUTPUT in node
            child.is_implied = "@id" in single(given) or not is_asked_for
            if suffix == INPUT and child.is_implied and not _has_annotations(given):
                child.default = given
        elif suffix == INPUT:
            child.default = given
        if has_spec:
            try:
                child.spec = parse_specification(node[name + suffix], spelling)
            except SetupError as error:
                raise SetupError(f"{'.'.join(child.path)}{suffix}: {error}") from None
            if child.default is None and suffix == INPUT:
                child.default = child.spec.value
            if child.spec.multiple and child.default is not None:
                child.default = as_list(child.default)
        parent.children[name] = child
    return parent


def _has_annotations(value: Any) -> bool:
    if isinstance(value, dict):
        return any(k.endswith((INPUT, OUTPUT)) or _has_annotations(v) for k, v in value.items())
    return isinstance(value, list) and any(map(_has_annotations, value))
