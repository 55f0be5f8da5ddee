"""What `serve` prints once it is ready: its address, its EntryPoints, and a line to paste."""

import json
import shlex
from typing import Any
from urllib.parse import unquote

from actiond.model.catalog import Catalog
from actiond.model.definition import Definition
from actiond.model.entry_point import EntryPoint
from actiond.model.jsontext import Document

_BY_FORMAT = {
    "date": "2027-01-31",
    "date-time": "2027-01-31T12:00:00Z",
    "time": "12:00:00Z",
    "duration": "PT1M",
    "uri": "https://example.com/",
    "email": "ada@example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def banner(address: str, definitions: list[Definition], needs_key: bool) -> str:
    types = Catalog(definitions).types.values()
    routes = [(_route(entry), each.name) for each in types for entry in each.entry_points]
    routes += [("POST /actions", each.name) for each in types if not each.entry_points]
    width = max((len(route) for route, _ in routes), default=0)
    lines = [f"actiond is ready at {address} (API reference: {address}/docs)", ""]
    lines += [f"  {route:<{width}}  {name}" for route, name in routes]
    entry_points = [entry for each in types for entry in each.entry_points]
    # Everyone has a photo to hand, so of the bundled workers the image one is shown.
    entry_points.sort(key=lambda entry: entry.action_type.name != "ImageProcessingAction")
    if entry_points:
        lines += ["", "Try it:", f"  {curl_line(address, entry_points[0], needs_key)}"]
    return "\n".join([*lines, ""])


def _route(entry: EntryPoint) -> str:
    return f"{entry.method} {entry.url.local}"


def curl_line(address: str, entry: EntryPoint, needs_key: bool) -> str:
    action_type = entry.action_type
    schema = action_type.input_schema
    body = _example(schema, schema)
    variables = {}
    for parameter in entry.parameters:
        if parameter.required:
            value = _example(parameter.schema, schema)
            variables[parameter.variable] = value if isinstance(value, str) else json.dumps(value)
            node = body
            for name in parameter.path[:-1]:
                node = node.get(name, {})
            node.pop(unquote(parameter.path[-1]), None)
    files = [name for name in action_type.file_properties if body.pop(name, None)]
    words = ["curl", "-N", "-H", "Accept: text/event-stream"]
    if entry.method != ("POST" if files or body else "GET"):
        words += ["-X", entry.method]
    for name in files:
        words += ["-F", f"{name}=@photo.jpg"]
    if body and files:
        words += ["--form-string", f"action={json.dumps(body)}"]
    elif body:
        words += ["--json" if entry.takes_form else "-d", json.dumps(body)]
    key = ' -H "Authorization: Bearer $ACTIOND_API_KEY"' if needs_key else ""
    url = address + entry.url.expand(variables).removeprefix(entry.url.origin)
    return f"{shlex.join(words)}{key} {shlex.quote(url)}"


def _example(schema: Document, root: Document, depth: int = 0) -> Any:
    """A small value that the schema is likely to accept."""
    if depth > 8:
        return None
    if "$ref" in schema:
        return _example(root["$defs"][schema["$ref"].rpartition("/")[2]], root, depth + 1)
    for keyword in ("const", "default"):
        if schema.get(keyword) is not None:
            return schema[keyword]
    if options := schema.get("examples") or schema.get("enum"):
        return options[0]
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return _example(options[0], root, depth + 1)
    kind = schema.get("type")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            properties = schema.get("properties", {})
            return {
                name: _example(properties.get(name, {}), root, depth + 1)
                for name in schema.get("required", ())
            }
        case "array":
            item = _example(schema.get("items") or {}, root, depth + 1)
            return [item] * max(schema.get("minItems", 1), 1)
        case "integer" | "number":
            lowest = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
            return min(lowest, schema.get("maximum", lowest))
        case "boolean":
            return True
        case _:
            text = "example".ljust(schema.get("minLength", 0), "e")[: schema.get("maxLength")]
            return _BY_FORMAT.get(schema.get("format", ""), text)
