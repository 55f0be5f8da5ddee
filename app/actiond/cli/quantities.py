"""Sizes as people type them."""

import re

import typer

_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", re.IGNORECASE)


def size(value: str | int) -> int:
    """`500000`, `500kB` or `2GiB`, in bytes."""
    match = _SIZE.fullmatch(str(value).strip())
    if not match:
        raise typer.BadParameter(f"{value!r} is not a size: write bytes, or 500kB, 64MiB, 2GiB")
    number, prefix, binary = match.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return int(float(number) * (1024 if binary else 1000) ** power)
