"""Finding `Path`s in the JSON Schemas that pydantic makes."""

from typing import Any

from pydantic import TypeAdapter

from actiond.model.jsontext import Document
from actiond.sdk.files import MediaObject

_PATH_FORMATS = ("path", "file-path", "directory-path")


def result_schema_of(annotation: Any) -> Document:
    """A `Path` in a result is stored, so what a client sees is a MediaObject."""
    schema = TypeAdapter(annotation).json_schema(mode="serialization")
    for path in paths_in(schema):
        notes = {name: path[name] for name in ("description",) if name in path}
        path.clear()
        path.update(TypeAdapter(MediaObject).json_schema() | notes)
    return schema


def paths_in(schema: Any) -> list[Document]:
    if isinstance(schema, dict):
        if schema.get("type") == "string" and schema.get("format") in _PATH_FORMATS:
            return [schema]
        schema = list(schema.values())
    return [path for each in schema for path in paths_in(each)] if isinstance(schema, list) else []
