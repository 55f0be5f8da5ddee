"""Encodes results, states and streamed chunks as JSON, and enforces their limits."""

import json
import math
from typing import Any

from actiond.model.json.body import text_too_deep
from actiond.model.json.codec import Document, dumps_checked
from actiond.model.limits import Limits
from actiond.sdk.encoding.encoder import Encoder, Saver, SizeExceeded
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.sdk.errors import ActionTooLarge, InvalidResult, OutputTooLarge, describe

_SMALL_AND_JSON = frozenset({int, bool, type(None)})


def encode_if_plain(handled: Document, submitted: str, limits: Limits) -> str | None:
    """Encode a value made only of JSON's own types, which is the fast path, or return None."""
    try:
        room = _room_after(handled, limits.max_result_size + len(submitted))
        return dumps_checked(handled) if room >= 0 else None
    except (ValueError, RecursionError):
        return None


def _room_after(value: Any, room: int) -> int:
    """Return the room left: negative if the value is too large, or not exactly a JSON type."""
    if type(value) is dict:
        for name in value:
            if type(name) is not str:
                return -1
        value = value.values()
    elif type(value) is not list:
        return room if type(value) is float and math.isfinite(value) else -1
    if (room := room - len(value)) < 0:
        return room
    for member in value:
        if type(member) is str:
            room -= len(member)
        elif type(member) not in _SMALL_AND_JSON and (room := _room_after(member, room)) < 0:
            break
    return room


def encode_result(handled: Document, submitted: str, files: Saver, limits: Limits) -> str:
    try:
        return _encode(
            handled, Encoder(files, limits.max_result_size + len(submitted)), limits, "result"
        )
    except SizeExceeded:
        raise _too_large("result", limits) from None


def check_result(handled: Document, text: str, submitted: str, limits: Limits) -> None:
    max_size = limits.max_result_size
    if len(text) > max_size and (
        _size(handled.get("result")) > max_size or _size(handled) > max_size + len(submitted)
    ):
        raise _too_large("result", limits)
    # The limit applies to the result, and the action around it adds one level.
    if text_too_deep(text, limits.max_depth + 1, handled):
        raise _too_deep("result", limits)


def encode_state(state: Any, files: Saver, limits: Limits) -> str:
    return _within_limits(state, Encoder(files, limits.max_result_size), limits, "state")


def _within_limits(value: Any, encoder: Encoder, limits: Limits, what: str) -> str:
    try:
        text = _encode_nested(value, encoder, limits, what)
    except SizeExceeded:
        raise _too_large(what, limits) from None
    if len(text) > limits.max_result_size and _size(json.loads(text)) > limits.max_result_size:
        raise _too_large(what, limits)
    return text


def is_plain(value: Any, limits: Limits) -> bool:
    """Whether the value is made only of JSON's own types, and is not far too large."""
    try:
        return _room_after([value], limits.max_result_size + 1) >= 0
    except RecursionError:
        return False


def encode_step_result(value: Any, files: Saver, limits: Limits) -> tuple[str, list[str]]:
    """Write it in its input form, so that it reads back whole. Also return its secrets."""
    encoder = InputEncoder(files, limits.max_result_size)
    return _within_limits(value, encoder, limits, "result"), encoder.secrets


def check_next_action(text: str, limits: Limits) -> None:
    if len(text) > limits.max_action_size and _size(json.loads(text)) > limits.max_action_size:
        raise ActionTooLarge(
            f"the next action has more bytes than {limits.describe('max_action_size')}: "
            "write its input to a file and pass the Path"
        )


def encode_chunk(chunk: Any, files: Saver, limits: Limits) -> str:
    try:
        return _encode_nested(chunk, Encoder(files, limits.max_output_size), limits, "chunk")
    except SizeExceeded:
        raise too_much_output(limits) from None


def too_much_output(limits: Limits) -> OutputTooLarge:
    limit = limits.describe("max_output_size")
    return OutputTooLarge(f"its streamed output is over the limit in bytes of {limit}")


def _encode_nested(value: Any, encoder: Encoder, limits: Limits, what: str) -> str:
    text = _encode(value, encoder, limits, what)
    if text_too_deep(text, limits.max_depth):
        raise _too_deep(what, limits)
    return text


def _encode(value: Any, encoder: Encoder, limits: Limits, what: str) -> str:
    try:
        return encoder.encode(value)
    except RecursionError:
        raise _too_deep(what, limits) from None
    except OSError as error:
        raise InvalidResult(f"a file in the {what} cannot be stored: {error}") from error
    except (TypeError, ValueError) as error:
        raise InvalidResult(f"the {what} is not JSON: {describe(error)}") from error


def _too_large(what: str, limits: Limits) -> InvalidResult:
    return InvalidResult(
        f"the {what} is larger, in bytes, than {limits.describe('max_result_size')}: "
        f"write it to a file and put the Path in the {what}"
    )


def _too_deep(what: str, limits: Limits) -> InvalidResult:
    limit = limits.describe("max_depth")
    return InvalidResult(f"the {what} is nested too deeply: the limit is {limit}")


def _size(value: Any) -> int:
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return len(text.encode(errors="replace"))
