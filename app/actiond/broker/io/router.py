"""The broker's ROUTER socket, which sends and receives batches of messages."""

from collections.abc import Sequence
from typing import TypeAlias

import structlog
import zmq

from actiond.model.limits import MIB, Limits
from actiond.wire import codec
from actiond.wire.session import Message, Rejection
from actiond.wire.transport.frames import frames_of
from actiond.wire.transport.listener import Listener

Inbox: TypeAlias = list[tuple[bytes, list[Message]]]

_EVENTS, _POLLIN, _SNDMORE = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.SNDMORE)
_RCVMORE, _NOBLOCK = int(zmq.RCVMORE), int(zmq.NOBLOCK)
_MAX_FRAMES_PER_TURN = 512
_MAX_BYTES_PER_TURN = 4 * MIB
_MAX_UNREAD_FRAMES = 32  # Past this many from one peer, the rest wait in that peer's memory.
_DEFAULT_FRAME_LIMIT = Limits().max_frame_size

log = structlog.get_logger()


class RouterSocket:
    def __init__(
        self, url: str, curve: str | None = None, max_frame_size: int = _DEFAULT_FRAME_LIMIT
    ) -> None:
        # By default a ROUTER silently drops messages to a peer that is slow or has gone.
        self._listener = Listener(
            zmq.ROUTER,
            url,
            curve,
            router_mandatory=True,
            sndhwm=0,
            rcvhwm=_MAX_UNREAD_FRAMES,
            maxmsgsize=max_frame_size,
        )
        self._socket = self._listener.socket
        self.url = self._listener.url

    def fileno(self) -> int:
        """The descriptor is edge-triggered, so wait on it only while `has_message` is false."""
        return self._socket.fileno()

    def has_message(self) -> bool:
        return bool(self._socket.get(_EVENTS) & _POLLIN)  # type: ignore[operator]

    def receive(self) -> Inbox:
        inbox, size = [], 0
        for _ in range(_MAX_FRAMES_PER_TURN):
            try:
                address = self._socket.recv(_NOBLOCK)
            except zmq.Again:
                break
            frame = self._socket.recv()
            try:
                inbox.append((address, codec.decode_to_broker(frame)))
            except codec.Malformed as error:
                log.warning("refused a message", reason=str(error))
                self.send(address, [Rejection(str(error))])
            while self._socket.get(_RCVMORE):
                self._socket.recv()
            if (size := size + len(frame)) >= _MAX_BYTES_PER_TURN:
                break
        return inbox

    def send(self, address: bytes, messages: Sequence[Message]) -> bool:
        """Return False if the peer's connection is gone."""
        try:
            for frame in frames_of(messages):
                self._socket.send(address, _SNDMORE)
                self._socket.send(frame)
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
            return False
        return True

    def close(self) -> None:
        self._listener.close()
