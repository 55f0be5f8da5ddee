"""Reads what `submit` is given: `key=value` words, or a file of actions."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from actiond.model.jsontext import Document, parse_body, quoted
from actiond.model.limits import Limits
from actiond.model.problems import Refused

_VALUE_START = re.compile(r"\S")
_ANY_DEPTH = Limits(max_depth=200)  # the service applies its own limit


def names_a_file(word: str) -> bool:
    is_path = "/" in word and "://" not in word
    has_suffix = word.lower().endswith((".json", ".jsonl", ".ndjson", ".jsonld"))
    return word == "-" or is_path or has_suffix or Path(word).is_file()


def form_of(type_name: str, words: list[str]) -> tuple[Document, list[tuple[str, str | Path]]]:
    """The action, and the fields that the service will convert and add to it."""
    action: Document = {"@type": type_name}
    fields: list[tuple[str, str | Path]] = []
    for word in words:
        name, equals, value = word.partition("=")
        if not (name and equals):
            raise ValueError(f"{quoted(word)} is not key=value or key=@file")
        is_file = value.startswith("@") and not value.startswith("@@")
        given = Path(value[1:]).expanduser() if is_file else value.removeprefix("@")
        if name in ("@id", "action"):  # `action` is the name of the form's JSON part
            action[name] = given
        else:
            fields.append((name, given))
    return action, fields


def actions_in(word: str) -> list[tuple[str, Document]]:
    """The actions of a JSON or JSON Lines file, each with its place, as a message names it."""
    source = "standard input" if word == "-" else word
    raw = sys.stdin.buffer.read() if word == "-" else Path(word).read_bytes()
    try:
        found = list(_values(raw.decode(json.detect_encoding(raw)), source))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{source}, line {line}: not {error.encoding}; save it as UTF-8") from None
    if not found:
        raise ValueError(f"{source} has no actions")
    for place, value in found:
        if not isinstance(value, dict):
            raise ValueError(f"{place}: an action is a JSON object, not {quoted(value, 40)}")
    return found


def _values(text: str, source: str) -> Iterator[tuple[str, Document]]:
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        place = f"{source}, line {line}"
        try:
            end = decoder.raw_decode(text, counted)[1]
            value = parse_body(text[counted:end].encode(), _ANY_DEPTH)  # refuses NaN and the like
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise ValueError(f"{place}: not JSON: {error.msg} ({where})") from None
        except (Refused, RecursionError, ValueError) as error:
            raise ValueError(f"{place}: {str(error).removeprefix('the body is ')}") from None
        if isinstance(value, list):
            yield from ((f"{place}, item {at}", each) for at, each in enumerate(value, 1))
        else:
            yield place, value
