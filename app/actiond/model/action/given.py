"""Which of a function's inputs a client gave, and whether another version of it takes them.

An action can outlive the code that admitted it. Its record keeps these paths, so that no later
handler runs it with one of the client's values dropped.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from actiond.model.errors import FieldError, Invalid, suggest
from actiond.model.json.codec import Document, loads
from actiond.model.schema.marks import EXTRA_MARK
from actiond.model.schema.shape import Shape, shape_of
from actiond.model.text import pointer

# Each path leads from a parameter to one of its fields. List indexes are left out.
Given: TypeAlias = tuple[tuple[str, ...], ...]

_ANY_KEY = "*"  # This step stands for every key of a dict.


def given_in(action: Document, parameters: Shape) -> Given:
    """Return the path of each declared parameter and field that the action has."""
    paths = [(name,) for name in action if name in parameters.names]
    nested = [
        path
        for (name,) in paths
        if isinstance(action[name], (dict, list))
        for path in _paths_in(action[name], parameters.child(name), (name,), ())
    ]
    return (*paths, *dict.fromkeys(nested))


def _paths_in(
    value: Any, shape: Shape, path: tuple[str, ...], outer: tuple[Shape, ...]
) -> Iterator[tuple[str, ...]]:
    if shape.is_file or not shape.types or shape in outer:
        return  # A recursive model would only repeat the fields that were seen above it.
    if isinstance(value, list) and shape.items.types & {"object", "array"}:
        for item in value:
            yield from _paths_in(item, shape.items, path, (*outer, shape))
    elif isinstance(value, dict):
        for name, member in value.items():
            step = name if name in shape.names else _ANY_KEY
            if name in shape.names:
                yield (*path, name)
            yield from _paths_in(member, shape.child(name), (*path, step), (*outer, shape))


@lru_cache(maxsize=1024)
def dropped_inputs_error(given: Given, input_schema: str | None) -> str | None:
    """Say which of the given values a function with this schema would drop, if any."""
    schema = loads(input_schema or "{}")
    if schema.get(EXTRA_MARK) == "keep":
        return None
    parameters = shape_of(schema)
    faults: dict[FieldError, None] = {}
    for path in given:
        shape = parameters
        for depth, name in enumerate(path, 1):
            shape = shape.innermost
            if shape.is_model and name != _ANY_KEY and name not in shape.names:
                hint = f"; {suggest(name, shape.names)}" if shape.names else ""
                detail = f"was sent, but the handler no longer takes it{hint}"
                faults[FieldError(pointer(*path[:depth]), detail)] = None
                break
            shape = shape.child(name)
    return Invalid(*faults).detail if faults else None
