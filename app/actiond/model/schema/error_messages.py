"""Says what a JSON Schema error means, in terms that a client can use."""

from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from actiond.model.action.files import CONTENT_URL_FORMAT, content_url_fault
from actiond.model.errors import FieldError, suggest
from actiond.model.jsontext import Document, clipped, pointer, quoted
from actiond.model.schema.shape import Shape
from actiond.model.templates.examples import TEXT_BY_FORMAT

_MAX_SUGGESTIONS = 100


def explain(
    error: jsonschema_rs.ValidationError, path: tuple[str, ...], shape: Shape
) -> Iterator[FieldError]:
    """`path` and `shape` are those of the whole value that was checked."""
    here = pointer(*path, *error.instance_path)
    keyword, facts = error.kind.name, error.kind.as_dict()
    if keyword == "required":
        yield FieldError(here + pointer(facts["property"]), "is required")
    elif keyword == "additionalProperties":
        for step in error.instance_path:
            shape = shape.items if isinstance(step, int) else shape.child(step)
        for name in facts["unexpected"][:_MAX_SUGGESTIONS]:
            # In a union, the name may be a field of another model.
            known = shape.names - {name}
            hint = f"; {suggest(name, known)}" if known else ""
            yield FieldError(here + pointer(name), f"is not a known property{hint}")
    elif keyword in ("anyOf", "oneOf") and all(facts.get("context") or [None]):
        # Explain by the alternative that comes nearest, such as the `int` of `int | None`.
        branches = facts["context"]
        fitting = [each for each in branches if not _wanted_types(each, error.instance_path)]
        if fitting:
            for inner in min(fitting, key=len):
                yield from explain(inner, path, shape)
        else:
            types = [name for each in branches for name in _wanted_types(each, error.instance_path)]
            yield FieldError(here, _wrong_type(types, error.instance))
    else:
        yield FieldError(here, _detail(error, keyword, facts))


def _wanted_types(errors: list[jsonschema_rs.ValidationError], at: list[str | int]) -> list[str]:
    return [
        name
        for error in errors
        if error.kind.name == "type" and error.instance_path == at
        for name in error.kind.as_dict()["types"]
    ]


def _wrong_type(types: list[str], value: Any) -> str:
    return f"must be of type {' or '.join(dict.fromkeys(types))}, not {quoted(value, 40)}"


def _detail(error: jsonschema_rs.ValidationError, keyword: str, facts: Document) -> str:
    if keyword == "type":
        return _wrong_type(facts["types"], error.instance)
    if keyword == "enum":
        return f"must be one of {quoted(facts['options'], 500)}, not {quoted(error.instance, 40)}"
    if keyword == "format" and facts["format"] == CONTENT_URL_FORMAT:
        return str(content_url_fault(str(error.instance)))
    if keyword == "format" and facts["format"] in ("date", "date-time", "time", "duration"):
        example = quoted(TEXT_BY_FORMAT[facts["format"]])
        return f"must be a {facts['format']} such as {example}, not {quoted(error.instance, 40)}"
    if (
        keyword == "not"
        and isinstance(facts["schema"], dict)
        and [*facts["schema"]] == ["required"]
    ):
        return f"must not have {' and '.join(map(quoted, facts['schema']['required']))} together"
    if keyword == "maxItems" and facts["limit"] == 1:
        return "takes one value, not several"
    if keyword == "not" and facts["schema"] == {}:
        return "is read-only; leave it out"
    return clipped(error.message.removeprefix("the value "), 300)
