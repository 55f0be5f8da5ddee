"""Checks a value against a JSON Schema, and says what is wrong in terms that a client can use."""

from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import islice
from typing import Any

import jsonschema_rs
from pydantic import TypeAdapter

from actiond.model.files import CONTENT_URL_FORMAT, content_url_fault
from actiond.model.jsontext import Document, clipped, dumps, pointer, quoted
from actiond.model.problems import Fault, SetupError
from actiond.model.shape import shape_of

MAX_FAULTS = 1000
_MANY_VALUES = 20_000
_DATA_KEYWORDS = ("const", "default", "enum", "examples")


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def check(text: str) -> bool:
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return check


# Unlike RFC 3339, schema.org and pydantic allow a time with no zone, and fractions in a duration.
_FORMATS = {
    "date-time": _parses(datetime.fromisoformat),
    "time": _parses(time.fromisoformat),
    "duration": _parses(TypeAdapter(timedelta).validate_python),
    CONTENT_URL_FORMAT: lambda url: content_url_fault(url) is None,
}


class Validator:
    """Patterns match in linear time, formats are checked, and no `$ref` is ever fetched."""

    def __init__(self, schema: Document) -> None:
        try:
            self._compiled = _compile(schema)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            cause = clipped(str(error).partition("\n")[0], 300)
            raise SetupError(f"its JSON Schema is not valid: {cause}") from None
        self._schema = schema
        self.shape = shape_of(schema)

    def accepts(self, value: Any) -> bool:
        """A quick yes. After a no, `faults` has the last word."""
        try:
            return self._compiled.is_valid(value)
        except ValueError:
            return False

    def faults(self, value: Any, *path: str) -> list[Fault]:
        """What is wrong with `value`, which lies at `path`. Text may stand for a number."""
        if self.accepts(value):
            return []
        try:
            errors = self._errors(self.shape.with_numbers(_encodable(value)))
            found = (fault for error in errors for fault in _explain(error, path))
            return list(dict.fromkeys(islice(found, MAX_FAULTS)))
        except (ValueError, RecursionError) as error:
            return [Fault(pointer(*path), f"cannot be checked: {clipped(str(error))}")]

    def _errors(self, value: Any) -> Iterator[jsonschema_rs.ValidationError]:
        if dumps(value).count(",") < _MANY_VALUES:
            return self._compiled.iter_errors(value)
        # Listing a fault for each of so many values would hold up other requests for seconds.
        try:
            self._to_first_fault.validate(value)
        except jsonschema_rs.ValidationError as error:
            return iter([error])
        return iter([])

    @cached_property
    def _to_first_fault(self) -> jsonschema_rs.Draft202012Validator:
        return _compile(_rewritten(self._schema, _optional_as_condition))


def is_linear(pattern: str) -> bool:
    """Whether `pattern` is a regular expression with no lookaround or backreference."""
    try:
        _compile({"pattern": pattern})
    except ValueError:
        return False
    return True


def without_slow_patterns(schema: Any) -> Any:
    """A copy of a pydantic schema that leaves patterns with lookaround for the worker to check."""
    return _rewritten(schema, _drop_slow_pattern)


def _drop_slow_pattern(schema: Document) -> None:
    if "pattern" in schema and not is_linear(schema["pattern"]):
        del schema["pattern"]


def _optional_as_condition(schema: Document) -> None:
    """`X | None` in a form that stops at its first fault; a union gathers them all."""
    branches = schema.get("anyOf", ())
    if len(branches) == 2 and branches[1] == {"type": "null"} and "if" not in schema:
        schema["else"], schema["if"] = schema.pop("anyOf")


def _rewritten(schema: Any, change: Callable[[Document], None]) -> Any:
    """A copy of `schema` with `change` made to it and to each schema inside it."""
    if isinstance(schema, list):
        return [_rewritten(item, change) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs") and isinstance(value, dict):
            copy[keyword] = {name: _rewritten(each, change) for name, each in value.items()}
        else:
            copy[keyword] = value if keyword in _DATA_KEYWORDS else _rewritten(value, change)
    change(copy)
    return copy


def _compile(schema: Document) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(
        schema,
        formats=_FORMATS,
        validate_formats=True,
        pattern_options=jsonschema_rs.RegexOptions(),
        offline=True,
        mask="the value",
    )


def _encodable(value: Any) -> Any:
    """`value` with one "?" for each lone surrogate, which the validator cannot read."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    return [_encodable(item) for item in value] if isinstance(value, list) else value


def _explain(error: jsonschema_rs.ValidationError, path: tuple[str, ...]) -> Iterator[Fault]:
    here = pointer(*path, *error.instance_path)
    keyword, facts = error.kind.name, error.kind.as_dict()
    if keyword == "required":
        yield Fault(here + pointer(facts["property"]), "is required")
    elif keyword == "additionalProperties":
        for name in facts["unexpected"]:
            yield Fault(here + pointer(name), "is not a known property")
    elif keyword in ("anyOf", "oneOf") and all(facts.get("context") or [None]):
        # Explain by the alternative that comes nearest, such as the `int` of `int | None`.
        branches = facts["context"]
        fitting = [each for each in branches if not _wanted_types(each, error.instance_path)]
        if fitting:
            for inner in min(fitting, key=len):
                yield from _explain(inner, path)
        else:
            types = [name for each in branches for name in _wanted_types(each, error.instance_path)]
            yield Fault(here, _wrong_type(types, error.instance))
    else:
        yield Fault(here, _detail(error, keyword, facts))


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
    if keyword == "maxItems" and facts["limit"] == 1:
        return "takes one value, not several"
    if keyword == "not" and facts["schema"] == {}:
        return "is read-only; leave it out"
    return clipped(error.message.removeprefix("the value "), 300)
