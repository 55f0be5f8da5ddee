"""JSON as it is stored and sent: one ASCII line, so any string or integer survives any store."""

import json
from typing import Any, TypeAlias

Document: TypeAlias = dict[str, Any]

dumps = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def escaped(text: str) -> str:
    """`text` as inside a JSON string: safe for a column or a message, whatever it holds."""
    return json.encoder.encode_basestring_ascii(text)[1:-1]


def unescaped(text: str) -> str:
    return str(json.loads(f'"{text}"'))
