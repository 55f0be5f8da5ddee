"""Builds a minimal example value from a JSON Schema."""

from typing import Any

from actiond.model.json.codec import Document

_MAX_DEPTH = 8
TEXT_BY_FORMAT = {
    "date": "2027-01-05",
    "date-time": "2027-01-05T10:00:00Z",
    "duration": "PT5M",
    "email": "ada@example.com",
    "time": "10:00:00Z",
    "uri": "https://example.com/",
    "uuid": "01940000-0000-7000-8000-000000000000",
}


def example_of(schema: Any, definitions: Document, depth: int = 0) -> Any:
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return "text"
    schema = definitions.get(schema.get("$ref", "").rpartition("/")[2], {}) | schema
    for keyword in ("const", "default"):
        if keyword in schema:
            return schema[keyword]
    if values := schema.get("examples") or schema.get("enum"):
        return values[0]
    if "properties" not in schema and (
        options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    ):
        return example_of(options[0], definitions, depth + 1)
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            properties = schema.get("properties", {})
            return {
                name: example_of(properties.get(name), definitions, depth + 1)
                for name in schema.get("required", ())
            }
        case "array":
            return [example_of(schema.get("items"), definitions, depth + 1)]
        case "integer" | "number":
            minimum = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
            return min(minimum, schema.get("maximum", minimum))
        case "boolean":
            return True
    return TEXT_BY_FORMAT.get(schema.get("format", ""), "text")
