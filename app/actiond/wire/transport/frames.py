"""Divides a list of messages into frames, so that no frame nears the broker's limit."""

from collections.abc import Iterator, Sequence

import msgspec

from actiond.model.limits import MIB
from actiond.wire import codec
from actiond.wire.session import Message

FRAME_SIZE = MIB


def frames_of(messages: Sequence[Message]) -> Iterator[bytes]:
    """Yield the messages in order. Only a frame with one message is much over `FRAME_SIZE`."""
    whole = codec.encode(messages)
    if len(whole) <= FRAME_SIZE or len(messages) == 1:
        yield whole
        return
    del whole
    start = size = 0
    for index, message in enumerate(messages):
        length = encoded_size(message)
        if size and size + length > FRAME_SIZE:
            yield codec.encode(messages[start:index])
            start, size = index, 0
        size += length
    yield codec.encode(messages[start:])


def encoded_size(value: object) -> int:
    return len(msgspec.msgpack.encode(value))
