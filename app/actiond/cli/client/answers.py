"""Reads the words that `answer` is given: `key=value` pairs, or one whole value."""

import os
import re
from contextlib import suppress
from typing import Any

from actiond.model.admission.form_fields import Fields
from actiond.model.errors import Invalid, RequestError
from actiond.model.json.body import parse_body
from actiond.model.json.codec import Document, dumps
from actiond.model.limits import Limits
from actiond.model.schema.shape import shape_of
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.definition import Definition
from actiond.model.text import quoted

_OPTION = re.compile(r"--?[a-zA-Z]")


def answer_in(words: list[str], schema: Document) -> Any:
    """Convert the words as a form's fields are, by the question's schema."""
    if option := next(filter(_OPTION.match, words), None):
        raise ValueError(f"there is no option {quoted(option)}")
    if len(words) == 1 and words[0].lstrip().startswith(("{", "[", '"')):
        try:
            return _parsed(words[0])
        except RequestError as refusal:
            raise ValueError(refusal.detail.replace("the body", "the answer")) from None
    if words == ["null"] and "string" not in shape_of(schema).types:
        return None
    # The answer is made a property of an action, since it need not be an object.
    holder = {"properties": {"answer": schema}, "$defs": schema.get("$defs", {})}
    kind = ActionType(Definition("Action", dumps({"@type": "Action"}), dumps(holder)))
    fields = Fields({}, kind, Limits(), [])
    texts = _texts_in(words)
    fields.add_texts(texts)
    if fields.faults:
        raise ValueError(Invalid(*fields.faults).detail.replace("/answer", "", 1))
    if "answer" not in fields.action:
        raise ValueError("the answer is empty")
    return fields.action["answer"] if schema else _guessed(fields.action["answer"])


def _texts_in(words: list[str]) -> dict[str, list[str]]:
    if len(words) == 1 and "=" not in words[0]:
        return {"answer": words}
    texts: dict[str, list[str]] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (key and equals):
            raise ValueError(f"{quoted(word)} is not key=value")
        texts.setdefault(f"answer.{key}", []).append(value)
    return texts


def _guessed(value: Any) -> Any:
    """Read each text as JSON if it is JSON. A question has no schema until it is asked."""
    if isinstance(value, dict):
        return {key: _guessed(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_guessed, value))
    with suppress(RequestError):
        return _parsed(value) if value.strip() else value
    return value


def _parsed(text: str) -> Any:
    return parse_body(os.fsencode(text), Limits())
