"""Parses the JSON that a client sent, or says what is wrong with it."""

import json
import math
import re
import sys
from typing import Any, NoReturn

import msgspec

from actiond.model.errors import RequestError
from actiond.model.json.codec import read_float
from actiond.model.limits import Limits
from actiond.model.text import clipped

_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|-?Infinity)')
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def count_values(raw: bytes) -> int:
    """Count the commas and opening brackets outside strings. One comes before each value."""
    return sum(map(_STRING.sub(b"", raw).count, b",[{"))


def check_values(count: int, limits: Limits) -> None:
    if count > limits.max_values:
        limit = limits.describe("max_values")
        raise RequestError(413, f"the body is over the limit in JSON values of {limit}")


def too_deep(value: Any, max_depth: int) -> bool:
    """Whether more than `max_depth` objects and arrays lie inside one another."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(max_depth):
        if not level:
            break
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def text_too_deep(text: str, max_depth: int, parsed: Any = None) -> bool:
    """Apply `too_deep` to JSON text. Most text has too few brackets to need parsing."""
    if text.count("{") + text.count("[") <= max_depth:
        return False
    return too_deep(json.loads(text) if parsed is None else parsed, max_depth)


def depth_error(limits: Limits) -> RequestError:
    return RequestError(413, f"the JSON is nested deeper than {limits.describe('max_depth')}")


def parse_body(raw: bytes, limits: Limits) -> Any:
    """Parse a request's body. An empty body is an empty action."""
    if len(raw) > limits.max_values:
        check_values(count_values(raw), limits)
    try:
        value = _decode_strictly(text := raw.decode())
    except (ValueError, msgspec.DecodeError, RecursionError, RequestError):
        value = _parse_or_explain(raw, limits)
        text = raw.decode("latin-1")  # This has the same brackets, whatever the real encoding.
    if text_too_deep(text, limits.max_depth + isinstance(value, list), value):
        raise depth_error(limits)
    return value


def _parse_or_explain(raw: bytes, limits: Limits) -> Any:
    """Parse slowly, to accept a BOM, UTF-16 and lone surrogates, or to locate an error."""
    try:
        return json.loads(raw, cls=_Decoder, parse_float=_parse_float, parse_constant=_refuse)
    except UnicodeDecodeError as error:
        where = f"byte {error.start} is not {error.encoding}"
        raise RequestError(400, f"the body is not JSON: {where}; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise RequestError(400, f"the body is not JSON: {error}") from None
    except ValueError:
        limit = sys.get_int_max_str_digits()
        raise RequestError(
            400, f"an integer has over {limit} digits; send it as a string"
        ) from None
    except RecursionError:
        raise depth_error(limits) from None


class _Decoder(json.JSONDecoder):
    def decode(self, s: str, *_: Any) -> Any:
        try:
            return super().decode(s) if s.strip() else {}
        except _NotJson:
            found = next(match for match in _STRING_OR_CONSTANT.finditer(s) if match[1])
            raise json.JSONDecodeError(f"{found[1]} is no JSON value", s, found.start()) from None


class _NotJson(Exception):
    """NaN or Infinity, which Python's parser would take."""


def _refuse(name: str) -> NoReturn:
    raise _NotJson


def _parse_float(text: str) -> float:
    number = read_float(text)
    if math.isinf(number) or (not number and text.lower().partition("e")[0].strip("-0.")):
        raise RequestError(400, f"the number {clipped(text)} is out of range; send it as a string")
    return number


_decode_strictly = msgspec.json.Decoder(float_hook=_parse_float).decode
_WITHOUT_QUOTES = re.compile(r"""['\s\[]*\{\s*\\?[\w@][\w@.\\ -]*:""")
_IN_SINGLE_QUOTES = re.compile(r"\s*'\s*[\[{]")
_TABLE_ROW = re.compile(r"[^\[{\r\n]*[,;\t][^\r\n]*[\r\n]")
_FIRST_CHARACTERS = 2000


def advice_for(text: str) -> str | None:
    """Say what to do about text that failed to parse, if its start shows what it is."""
    start = text[:_FIRST_CHARACTERS].lstrip("\ufeff")
    if _WITHOUT_QUOTES.match(start) or _IN_SINGLE_QUOTES.match(start):
        return (
            "Its names need double quotes, which a shell may have removed: "
            "quote the JSON as your shell requires, or send it from a file"
        )
    # A title may come above a table's header.
    lines = start.lstrip().splitlines(keepends=True)[:5]
    if not start.lstrip().startswith(("{", "[")) and any(map(_TABLE_ROW.match, lines)):
        return "It looks like CSV: convert each row to a JSON object"
    return None
