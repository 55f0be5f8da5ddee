"""Reads a JSON or JSON Lines file of actions, of any size, one action at a time."""

import codecs
import itertools
import json
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from actiond.model.errors import RequestError
from actiond.model.json.body import advice_for, parse_body
from actiond.model.json.codec import Document
from actiond.model.limits import MIB, Limits
from actiond.model.text import quoted

_READ_SIZE = MIB
_MAX_ACTION_SIZE = 64 * MIB  # This and the depth only bound memory. The service has its own limits.
_ANY_DEPTH = Limits(max_depth=200)
_TOKEN_START = re.compile(r"[^\s\ufeff]")  # `cat` leaves a BOM between the files that it joins.
_DECODER = json.JSONDecoder()


class Entry(NamedTuple):
    place: str  # the file and line, for error messages
    action: Document
    size: int


def actions_in(file: IO[bytes], source: str) -> Iterator[Entry]:
    """Yield the actions from the file's start. A ValueError names the line of the first error."""
    text = _Text(file, source)
    if text.peek() not in ("{", "[") and (advice := text.advice()):
        raise ValueError(f"{text.place}: not JSON. {advice}")
    while first := text.peek():
        if first == "[":
            yield from _items(text)
        else:
            yield text.take_action(text.place)


def _items(text: "_Text") -> Iterator[Entry]:
    text.skip(1)
    for number in itertools.count(1):
        if number == 1 and text.peek() == "]":
            break
        text.peek()
        yield text.take_action(f"{text.place}, item {number}")
        if text.peek() == "]":
            break
        if text.peek() != ",":
            raise ValueError(f"{text.place}: not JSON: a , or ] must follow item {number}")
        text.skip(1)
    text.skip(1)


class _Text:
    """A sliding window over the file's text."""

    def __init__(self, file: IO[bytes], source: str) -> None:
        file.seek(0)
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(file.read(4)))()
        file.seek(0)
        self._file = file
        self._source = source
        self._window = ""
        self._at = 0
        self._line, self._column = 1, 1

    @property
    def place(self) -> str:
        return f"{self._source}, line {self._line}"

    def peek(self) -> str:
        """Skip whitespace, and return the next character, or "" at the end of the file."""
        while not (found := _TOKEN_START.search(self._window, self._at)):
            self.skip(len(self._window) - self._at)
            if not self._read_more():
                return ""
        self.skip(found.start() - self._at)
        return found[0]

    def advice(self) -> str | None:
        """Return a hint if the remaining text is clearly some format other than JSON."""
        return advice_for(self._window[self._at :])

    def skip(self, count: int) -> None:
        start, self._at = self._at, self._at + count
        if breaks := self._window.count("\n", start, self._at):
            self._line += breaks
            self._column = self._at - self._window.rindex("\n", start, self._at)
        else:
            self._column += count

    def take_action(self, place: str) -> Entry:
        size = self._measure_value(place)
        try:
            # This refuses NaN and the like, as the service would.
            value = parse_body(self._window[self._at : self._at + size].encode(), _ANY_DEPTH)
        except RequestError as refusal:
            cause = refusal.detail.removeprefix("the body is ").partition(": line ")[0]
            raise ValueError(f"{place}: {cause}") from None
        if not isinstance(value, dict):
            raise ValueError(f"{place}: an action is a JSON object, not {quoted(value, 40)}")
        self.skip(size)
        return Entry(place, value, size)

    def _measure_value(self, place: str) -> int:
        while True:
            try:
                return _DECODER.raw_decode(self._window, self._at)[1] - self._at
            except json.JSONDecodeError as error:
                # No token spans lines, so an error before a line break is not due to a short read.
                if self._window.find("\n", error.pos) >= 0 or not self._read_more():
                    advice = self.advice()
                    self.skip(error.pos - self._at)
                    where = f"line {self._line}, column {self._column}"
                    fault = f"{place}: not JSON: {error.msg} ({where})"
                    raise ValueError(f"{fault}. {advice}" if advice else fault) from None
            except RecursionError:
                raise ValueError(f"{place}: the JSON is nested too deeply") from None
            except ValueError:
                raise ValueError(f"{place}: an integer is too long; send it as a string") from None

    def _read_more(self) -> bool:
        """Read more text into the window. Return False, with no change, at the end of the file."""
        held = len(self._window) - self._at
        if held >= _MAX_ACTION_SIZE:
            raise ValueError(f"{self.place}: this action is over {_MAX_ACTION_SIZE // MIB} MiB")
        raw = self._file.read(min(max(held, _READ_SIZE), _MAX_ACTION_SIZE - held))
        try:
            more = self._decoder.decode(raw, final=not raw)
        except UnicodeDecodeError as error:
            valid = error.object[: error.start].decode(error.encoding)
            self._line += self._window.count("\n", self._at) + valid.count("\n")
            raise ValueError(f"{self.place}: not {error.encoding}; save it as UTF-8") from None
        if raw:
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(raw)
