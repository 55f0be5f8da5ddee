"""JSON as it is stored and sent: one ASCII line, so any string or integer survives any store."""

import hashlib
import json
import math
import re
import sys
from decimal import Decimal
from typing import Any, NoReturn, TypeAlias

import msgspec

from actiond.model.errors import RequestError
from actiond.model.limits import Limits

Document: TypeAlias = dict[str, Any]

MAX_INDEX_TEXT = 2000
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(\.[0-9]*)?|(\.[0-9]+))([eE][+-]?[0-9]+)?")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0+")
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|-?Infinity)')
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_EXACT_DIGITS = 15  # A float keeps any number that has no more digits than this.

_fast_encode = msgspec.json.Encoder().encode
_fast_decode = msgspec.json.Decoder().decode
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_encode_sorted = json.JSONEncoder(
    separators=(",", ":"), allow_nan=False, sort_keys=True, check_circular=False
).encode


class RoundedFloat(float):
    """A JSON number with more digits than a float holds. `text` has them all, for a `Decimal`."""

    text: str


_encode_as_sent = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.text)).encode


def dumps(value: Any) -> str:
    return _encode(value)


def canonical(value: Any) -> str:
    """Encode with sorted names. Stored digests depend on this text, so it must never change."""
    return _encode_sorted(value)


def loads(text: str) -> Any:
    """Parse what `dumps` wrote. msgspec is four times as fast, but refuses a lone surrogate."""
    try:
        return _fast_decode(text)
    except msgspec.DecodeError:
        return json.loads(text)


def dumps_checked(value: Any) -> str:
    """Encode quickly a value known to be JSON. Unlike `dumps`, this lets NaN or a date through."""
    try:
        text = _fast_encode(value)
    except (UnicodeError, OverflowError, TypeError):
        return dumps(value)
    return text.decode() if text.isascii() else dumps(value)


def dumps_as_sent(value: Any) -> str:
    """Encode parsed JSON that is not yet admitted, keeping all digits of each `RoundedFloat`."""
    try:
        text = _encode_as_sent(value).decode()
    except UnicodeError:  # msgspec refuses a lone surrogate.
        return dumps(value)
    return text if text.isascii() else _NOT_ASCII.sub(lambda found: escaped(found[0]), text)


def read_float(text: str) -> float:
    """Parse a JSON number that has a fraction or an exponent, and remember any digits it loses."""
    number = float(text)
    if len(text) <= _EXACT_DIGITS or not number or text == repr(number):
        return number
    if math.isinf(number) or Decimal(text) == Decimal(repr(number)):
        return number
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return int(whole[1])
    rounded = RoundedFloat(number)
    rounded.text = text
    return rounded


def escaped(text: str) -> str:
    """Escape `text` as inside a JSON string, which is safe in any column or message."""
    return _encode(text)[1:-1]


def unescaped(text: str) -> str:
    return str(json.loads(f'"{text}"'))


def has_surrogate(text: str) -> bool:
    """Whether `text` cannot be written as UTF-8."""
    return not text.isascii() and text.encode(errors="ignore").decode() != text


def index_text(text: str) -> str:
    """Return the form of `text` that indexes and filters use: escaped, or hashed if long."""
    safe = escaped(text)
    if len(safe) <= MAX_INDEX_TEXT:
        return safe
    return f"sha256:{hashlib.sha256(safe.encode()).hexdigest()}"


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


def as_number(value: Any) -> int | float | None:
    """Return the finite number that `value` is, or spells as text; otherwise None."""
    if isinstance(value, str) and (spelled := _NUMBER.fullmatch(value.strip())):
        try:
            value = float(value) if any(spelled.groups()) else int(value)
        except ValueError:
            return None
    if type(value) is int or (isinstance(value, float) and math.isfinite(value)):
        return value
    return None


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


def depth_refusal(limits: Limits) -> RequestError:
    return RequestError(413, f"the JSON is nested deeper than {limits.describe('max_depth')}")


def parse_body(raw: bytes, limits: Limits) -> Any:
    """Parse a request's body. An empty body is an empty action."""
    try:
        text = raw.decode()
        value = _decode_strictly(text)
    except (ValueError, msgspec.DecodeError, RecursionError, RequestError):
        text, value = _parse_or_explain(raw, limits)
    if text_too_deep(text, limits.max_depth + isinstance(value, list), value):
        raise depth_refusal(limits)
    return value


def _parse_or_explain(raw: bytes, limits: Limits) -> tuple[str, Any]:
    """Parse slowly, to accept a BOM, UTF-16 and lone surrogates, or to locate an error."""
    try:
        text = raw.decode(_encoding_of(raw), "surrogatepass")
        return text, {} if not text or text.isspace() else _decode(text)
    except UnicodeDecodeError as error:
        where = f"byte {error.start} is not {error.encoding}"
        raise RequestError(400, f"the body is not JSON: {where}; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise RequestError(400, f"the body is not JSON: {error}") from None
    except _NotJson:
        found = next(match for match in _STRING_OR_CONSTANT.finditer(text) if match[1])
        fault = json.JSONDecodeError(f"{found[1]} is no JSON value", text, found.start())
        raise RequestError(400, f"the body is not JSON: {fault}") from None
    except ValueError:
        limit = sys.get_int_max_str_digits()
        raise RequestError(
            400, f"an integer has over {limit} digits; send it as a string"
        ) from None
    except RecursionError:
        raise depth_refusal(limits) from None


# A byte order mark shows the encoding. So do zero bytes, as JSON starts with an ASCII character.
_ENCODING_BY_START = {
    rb"\0\0\xfe\xff|\xff\xfe\0\0": "utf-32",
    rb"\xfe\xff|\xff\xfe": "utf-16",
    rb"\xef\xbb\xbf": "utf-8-sig",
    rb"\0\0..": "utf-32-be",
    rb".\0\0\0": "utf-32-le",
    rb"\0.(..|\Z)": "utf-16-be",
    rb".\0(..|\Z)": "utf-16-le",
}


def _encoding_of(raw: bytes) -> str:
    found = (name for start, name in _ENCODING_BY_START.items() if re.match(start, raw, re.DOTALL))
    return next(found, "utf-8")


class _NotJson(Exception):
    """NaN or Infinity, which Python's parser would take."""


def _refuse_constant(name: str) -> NoReturn:
    raise _NotJson


def _parse_float(text: str) -> float:
    number = read_float(text)
    if math.isinf(number) or (not number and text.lower().partition("e")[0].strip("-0.")):
        raise RequestError(400, f"the number {clipped(text)} is out of range; send it as a string")
    return number


_decode_strictly = msgspec.json.Decoder(float_hook=_parse_float).decode
_decode = json.JSONDecoder(parse_float=_parse_float, parse_constant=_refuse_constant).decode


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
