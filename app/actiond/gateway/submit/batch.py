"""Parses a large batch one action at a time, because parsed JSON takes up to 30 times its size."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from typing import Any

from actiond.model.errors import RequestError
from actiond.model.json.body import check_values, count_values, depth_error, parse_body
from actiond.model.limits import Limits

_SLICE_SECONDS = 0.02
_FIRST_WINDOW = 4096
_MAX_LITERAL_LENGTH = len("-Infinity")
_SPACE = re.compile(r"[ \t\r\n]*")
# This decoder only finds where a value ends, so it converts no number.
_read_value = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode


class Slices:
    """Divides long work, so that other requests are served in between."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    async def pause_if_due(self) -> None:
        if (spent := time.monotonic() - self._began) > _SLICE_SECONDS:
            # A request needs several turns of the loop and a reply from the broker.
            await asyncio.sleep(spent / 4)
            self._began = time.monotonic()


def batch_too_long(limits: Limits) -> RequestError:
    return RequestError(
        413, f"the batch is over the limit in actions of {limits.describe('max_batch')}"
    )


async def split_batch(body: bytes, limits: Limits) -> list[bytes]:
    """Return the JSON of each action, once the batch is known to be within the limits."""
    actions: list[bytes] = []
    values, slices = 0, Slices()
    try:
        for text in _action_texts(body.decode(json.detect_encoding(body), "surrogatepass"), limits):
            if len(actions) == limits.max_batch:
                raise batch_too_long(limits)
            actions.append(text.encode(errors="surrogatepass"))
            await slices.pause_if_due()
            if len(body) > limits.max_values:
                check_values(values := values + count_values(actions[-1]), limits)
    except UnicodeDecodeError as error:
        where = f"byte {error.start} is not {error.encoding}"
        raise RequestError(400, f"the body is not JSON: {where}; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise RequestError(400, f"the body is not JSON: {error}") from None
    except RecursionError:
        raise depth_error(limits) from None
    return actions


def parse_actions(actions: list[bytes], limits: Limits) -> Iterator[Any]:
    for index, action in enumerate(actions):
        try:
            yield parse_body(action, limits)
        except RequestError as error:
            raise RequestError(error.status, f"/{index}: {error.detail}") from None


def _action_texts(text: str, limits: Limits) -> Iterator[str]:
    position, index = _skip_space(text, 0), 0
    if not text.startswith("[", position):
        raise json.JSONDecodeError("Expecting value", text, position)
    position = _skip_space(text, position + 1)
    while not text.startswith("]", position):
        if index:
            if not text.startswith(",", position):
                raise json.JSONDecodeError("Expecting ',' delimiter", text, position)
            position = _skip_space(text, position + 1)
        end = _end_of_action(text, position, limits.max_action_size)
        if end is None:
            limit = limits.describe("max_action_size")
            raise RequestError(413, f"/{index}: the action is over the limit in bytes of {limit}")
        yield text[position:end]
        position, index = _skip_space(text, end), index + 1
    if (position := _skip_space(text, position + 1)) < len(text):
        raise json.JSONDecodeError("Extra data", text, position)


def _skip_space(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


def _end_of_action(text: str, start: int, max_size: int) -> int | None:
    """Return the index at which the action ends, or None if it is certainly over `max_size`.

    Indentation does not count toward the limit, so only punctuation is counted.
    """
    size = _FIRST_WINDOW
    while True:
        window = text[start : start + size]
        try:
            return start + _read_value(window)[1]
        except json.JSONDecodeError as error:
            ran_out = error.pos > size - _MAX_LITERAL_LENGTH or error.msg.startswith("Unterminated")
            if not ran_out or len(window) < size:
                raise json.JSONDecodeError(error.msg, text, start + error.pos) from None
        if size >= max_size and sum(map(window.count, ',:"[]{}')) >= max_size:
            return None
        size = min(size * 16, max_size) if size < max_size else size * 2
