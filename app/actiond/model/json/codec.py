"""JSON as it is stored and sent: one ASCII line, so any string or integer survives any store."""

import hashlib
import json
import math
import re
from decimal import Decimal
from typing import Any, NewType, TypeAlias

import msgspec

Document: TypeAlias = dict[str, Any]

# This is text as it stands inside a JSON string. Only this form is stored or joined into JSON.
Escaped = NewType("Escaped", str)

MAX_INDEX_TEXT = 2000
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(\.[0-9]*)?|(\.[0-9]+))([eE][+-]?[0-9]+)?")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_EXACT_DIGITS = 15  # A float keeps any number that has no more digits than this.

_fast_encode = msgspec.json.Encoder().encode
_fast_decode = msgspec.json.Decoder().decode

dumps = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
# This encodes with sorted names. Stored digests depend on its text, so it must never change.
canonical = json.JSONEncoder(
    separators=(",", ":"), allow_nan=False, sort_keys=True, check_circular=False
).encode


class RoundedFloat(float):
    """A JSON number with more digits than a float holds. `text` has them all, for a `Decimal`."""

    text: str


_encode_as_sent = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.text)).encode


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


def escaped(text: str) -> Escaped:
    """Escape `text` as inside a JSON string, which is safe in any column or message."""
    return Escaped(dumps(text)[1:-1])


def unescaped(text: Escaped) -> str:
    return str(json.loads(f'"{text}"'))


def index_text(text: str) -> Escaped:
    """Return the form of `text` that indexes and filters use: escaped, or hashed if long."""
    safe = escaped(text)
    if len(safe) <= MAX_INDEX_TEXT:
        return safe
    return Escaped(f"sha256:{hashlib.sha256(safe.encode()).hexdigest()}")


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
