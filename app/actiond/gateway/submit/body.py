"""Reads the body of a submit that is not multipart: JSON, or a form."""

import json
import re
from typing import Any
from urllib.parse import parse_qs

from actiond.model.errors import RequestError
from actiond.model.json.body import advice_for, parse_body
from actiond.model.limits import Limits
from actiond.model.templates.action_type import EntryPoint

MAX_FIELDS = 1_000

_JSON_LINES = re.compile(rb"\{.*\}\s*\n\{")
_FORM_FIELD = re.compile(rb"[\w.@%-]+=")


def json_document(body: bytes, limits: Limits, entry_point: EntryPoint | None) -> Any:
    try:
        return parse_body(body, limits)
    except RequestError as error:
        if error.status == 400 and (advice := _advice(body, entry_point)):
            raise RequestError(400, f"{error.detail}. {advice}") from None
        raise


def _advice(body: bytes, entry_point: EntryPoint | None) -> str | None:
    """Return advice for the client if the body is clearly in a format other than JSON."""
    if _JSON_LINES.match(body):
        return "Send several actions to POST /actions as one array, not one on each line"
    if _FORM_FIELD.match(body) and not body.startswith(b"sep="):  # `sep=` starts an Excel CSV.
        return "Send a form's fields as multipart/form-data, as `curl -F name=value` does"
    if entry_point and b"{" not in body[:16] and (files := entry_point.action_type.file_properties):
        return f"Send a file as multipart/form-data, as `curl -F {next(iter(files))}=@FILE` does"
    return advice_for(body.decode(json.detect_encoding(body), "replace"))


def form_fields(body: bytes) -> dict[str, list[str]]:
    text = utf8_text(body, "the form").strip()
    if text.startswith("{"):
        raise RequestError(400, "this EntryPoint takes a form; send JSON as application/json")
    try:
        return parse_qs(text, keep_blank_values=True, errors="strict", max_num_fields=MAX_FIELDS)
    except UnicodeDecodeError:
        raise RequestError(400, "a percent-encoded value in the form is not UTF-8") from None
    except ValueError:
        raise RequestError(413, f"the form is over the limit of {MAX_FIELDS} fields") from None


def utf8_text(raw: bytes, what: str) -> str:
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RequestError(400, f"{what} is not UTF-8 text, at byte {error.start}") from None
