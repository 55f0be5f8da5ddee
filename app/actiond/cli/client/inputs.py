"""Reads the words that `submit` is given: a type with `key=value` pairs, or a file's name."""

import os
from pathlib import Path

from actiond.cli.options.groups import expand_home
from actiond.model.errors import RequestError
from actiond.model.json.body import parse_body
from actiond.model.json.codec import Document
from actiond.model.limits import Limits
from actiond.model.text import quoted


def names_a_file(word: str) -> bool:
    if word.lstrip().startswith(("{", "[")) and not os.path.exists(word):
        raise ValueError("submit reads JSON from a file, or as in: echo '{…}' | actiond submit -")
    is_path = "/" in word and "://" not in word
    has_suffix = word.lower().endswith((".json", ".jsonl", ".ndjson", ".jsonld"))
    return word == "-" or is_path or has_suffix or os.path.isfile(word)


def form_of(type_name: str, words: list[str]) -> tuple[Document, list[tuple[str, str | Path]]]:
    """Return the action, and the form fields that the service will convert and add to it."""
    action: Document = {"@type": type_name}
    fields: list[tuple[str, str | Path]] = []
    for word in words:
        name, equals, value = word.partition("=")
        if not (name and equals):
            raise ValueError(f"{quoted(word)} is not key=value or key=@file")
        is_file = value.startswith("@") and not value.startswith("@@")
        given = _file(name, value[1:]) if is_file else value.removeprefix("@")
        if name in ("@id", "action"):  # `action` is the name of the form's JSON part.
            action[name] = given
        elif given == "":
            _set_empty(action, name)
        else:
            fields.append((name, given))
    return action, fields


def _set_empty(action: Document, name: str) -> None:
    """Put "" in the JSON: a blank form field is absent, so `a=$UNSET` would take the default."""
    *parents, last = name.split(".")
    node = action
    for parent in parents:
        node = node.setdefault(parent, {})
        if not isinstance(node, dict):
            raise ValueError(f"{name} is given, but {parent} is text")
    node[last] = ""


def _file(name: str, typed: str) -> Path:
    if not (typed and (path := expand_home(typed)).exists()):
        raise ValueError(f"{typed or name}: No such file; for text, write {name}=@@{typed}")
    return path


def corrections_in(text: str) -> Document:
    try:
        changes = parse_body(os.fsencode(text), Limits())
    except RequestError as refusal:
        raise ValueError(refusal.detail.replace("the body", "--changes")) from None
    if not isinstance(changes, dict):
        raise ValueError('--changes takes a JSON object, such as {"amount": 5}')
    return changes
