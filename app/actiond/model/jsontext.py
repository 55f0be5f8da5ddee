"""JSON as it is stored and sent: one ASCII line, so any string or integer survives any store."""

import hashlib
import json
import math
import re
import sys
from collections.abc import Callable, Iterable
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

_encode_quickly = msgspec.json.Encoder().encode
_decode_quickly = msgspec.json.Decoder().decode
_careful = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


class RoundedFloat(float):
    """A JSON number with more digits than a float holds. `text` has them all, for a `Decimal`."""

    text: str


_encode_as_sent = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.text)).encode


def _encoder(*, sort_keys: bool) -> Callable[[Any, int], Iterable[str]]:
    """What `JSONEncoder.encode` builds anew for each value, which costs as much as its work."""
    return json.encoder.c_make_encoder(  # type: ignore[attr-defined, no-any-return]
        markers=None,  # for finding cycles; calls and threads cannot share them
        default=_careful.default,
        encoder=json.encoder.encode_basestring_ascii,
        indent=None,
        key_separator=_careful.key_separator,
        item_separator=_careful.item_separator,
        sort_keys=sort_keys,
        skipkeys=False,
        allow_nan=False,
    )


_in_order, _in_key_order = _encoder(sort_keys=False), _encoder(sort_keys=True)


def dumps(value: Any) -> str:
    try:
        return "".join(_in_order(value, 0))
    except RecursionError:
        return _careful.encode(value)  # which tells a value that holds itself from a deep one


def canonical(value: Any) -> str:
    """`dumps` with sorted keys. Stored digests are of this text, so it may never change."""
    return "".join(_in_key_order(value, 0))


def loads(text: str) -> Any:
    """For text that `dumps` wrote. msgspec is four times as fast, but refuses a lone surrogate."""
    try:
        return _decode_quickly(text)
    except msgspec.DecodeError:
        return json.loads(text)


def dumps_checked(value: Any) -> str:
    """`dumps`, faster, for a value known to be JSON: msgspec would let NaN or a date through."""
    try:
        text = _encode_quickly(value)
    except (UnicodeError, OverflowError, TypeError):
        return dumps(value)
    return text.decode() if text.isascii() else dumps(value)


def dumps_as_sent(value: Any) -> str:
    """`dumps` for parsed JSON that is yet to be admitted: a `RoundedFloat` keeps its digits."""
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
    """`text` as inside a JSON string: safe for a column or a message, whatever it holds."""
    return json.encoder.encode_basestring_ascii(text)[1:-1]


def unescaped(text: str) -> str:
    return str(json.loads(f'"{text}"'))


def has_surrogate(text: str) -> bool:
    """Whether `text` cannot be written as UTF-8."""
    return not text.isascii() and text.encode(errors="ignore").decode() != text


def index_text(text: str) -> str:
    """`text` as an index holds it, and as a filter must ask for it: escaped, or hashed if long."""
    safe = escaped(text)
    if len(safe) <= MAX_INDEX_TEXT:
        return safe
    return f"sha256:{hashlib.sha256(safe.encode()).hexdigest()}"


def clipped(text: str, length: int = 100) -> str:
    """The start of a user's text, fit for a message."""
    start = text[:length].encode(errors="backslashreplace").decode().replace("\0", "\\0")
    return start + "..." if len(text) > length else start


def shortened(text: str, length: int) -> str:
    """Return the start and the end of a long text."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} … {text[-length // 2 :]}"


def quoted(value: Any, length: int = 100) -> str:
    """The start of a user's value as JSON, fit for a message."""
    return clipped(json.dumps(value, ensure_ascii=False, default=repr), length)


def pointer(*path: str | int) -> str:
    """The JSON Pointer of a path, fit for a `FieldError`."""
    return "".join("/" + clipped(str(step)).replace("~", "~0").replace("/", "~1") for step in path)


def as_number(value: Any) -> int | float | None:
    """The finite number that `value` is, or spells as text."""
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
    """`too_deep` for JSON text, which mostly has too few brackets to be worth a look."""
    if text.count("{") + text.count("[") <= max_depth:
        return False
    return too_deep(json.loads(text) if parsed is None else parsed, max_depth)


def depth_refusal(limits: Limits) -> RequestError:
    return RequestError(413, f"the JSON is nested deeper than {limits.describe('max_depth')}")


def parse_body(raw: bytes, limits: Limits) -> Any:
    """The JSON in a request's body. No body is an empty action."""
    try:
        text = raw.decode()
        value = _decode_strictly(text)
    except (ValueError, msgspec.DecodeError, RecursionError, RequestError):
        text, value = _parse_or_explain(raw, limits)
    if text_too_deep(text, limits.max_depth + isinstance(value, list), value):
        raise depth_refusal(limits)
    return value


def _parse_or_explain(raw: bytes, limits: Limits) -> tuple[str, Any]:
    """Slower than msgspec, but takes a BOM, UTF-16 and lone surrogates, and places a fault."""
    try:
        text = raw.decode(json.detect_encoding(raw), "surrogatepass")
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
        most = sys.get_int_max_str_digits()
        raise RequestError(400, f"an integer has over {most} digits; send it as a string") from None
    except RecursionError:
        raise depth_refusal(limits) from None


class _NotJson(Exception):
    """NaN or Infinity, which Python's parser would take."""


def _refuse_constant(name: str) -> NoReturn:
    raise _NotJson


def _double(text: str) -> float:
    number = read_float(text)
    if math.isinf(number) or (not number and text.lower().partition("e")[0].strip("-0.")):
        raise RequestError(400, f"the number {clipped(text)} is out of range; send it as a string")
    return number


_decode_strictly = msgspec.json.Decoder(float_hook=_double).decode
_decode = json.JSONDecoder(parse_float=_double, parse_constant=_refuse_constant).decode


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
