"""Makes users' text and values safe to quote in an error message."""

import json
from typing import Any


def has_surrogate(text: str) -> bool:
    """Whether `text` cannot be written as UTF-8."""
    return not text.isascii() and text.encode(errors="ignore").decode() != text


def clipped(text: str, length: int = 100) -> str:
    """Return the start of a user's text, made safe for an error message."""
    start = text[:length].encode(errors="backslashreplace").decode().replace("\0", "\\0")
    return start + "..." if len(text) > length else start


def shortened(text: str, length: int) -> str:
    """Return the start and the end of a long text."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} … {text[-length // 2 :]}"


def quoted(value: Any, length: int = 100) -> str:
    """Return the start of a user's value as JSON, made safe for an error message."""
    return clipped(json.dumps(value, ensure_ascii=False, default=repr), length)


def pointer(*path: str | int) -> str:
    """Return the JSON Pointer of a path, with long names clipped, for a `FieldError`."""
    return "".join("/" + clipped(str(step)).replace("~", "~0").replace("/", "~1") for step in path)
