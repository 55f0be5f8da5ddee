"""The broker's ROUTER socket, which sends and receives batches of messages."""

from collections.abc import Sequence
from typing import TypeAlias

import structlog
import zmq

from actiond.wire import codec
from actiond.wire.session import Message, Rejection
from actiond.wire.transport.listener import Listener

Inbox: TypeAlias = list[tuple[bytes, list[Message]]]

_EVENTS, _POLLIN, _SNDMORE = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.SNDMORE)
_RCVMORE, _NOBLOCK = int(zmq.RCVMORE), int(zmq.NOBLOCK)
_MAX_FRAMES_PER_TURN = 512

log = structlog.get_logger()


class RouterSocket:
    def __init__(self, url: str, curve: str | None = None) -> None:
        # By default a ROUTER silently drops messages to a peer that is slow or has gone.
        self._listener = Listener(zmq.ROUTER, url, curve, router_mandatory=True, sndhwm=0)
        self._socket = self._listener.socket
        self.url = self._listener.url

    def fileno(self) -> int:
        """The descriptor is edge-triggered, so wait on it only while `has_message` is false."""
        return self._socket.fileno()

    def has_message(self) -> bool:
        return bool(self._socket.get(_EVENTS) & _POLLIN)  # type: ignore[operator]

    def receive(self) -> Inbox:
        inbox = []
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
        return inbox

    def send(self, address: bytes, messages: Sequence[Message]) -> bool:
        """Return False if the peer's connection is gone."""
        frame = codec.encode(messages)
        try:
            self._socket.send(address, _SNDMORE)
            self._socket.send(frame)
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
            return False
        return True

    def close(self) -> None:
        self._listener.close()
