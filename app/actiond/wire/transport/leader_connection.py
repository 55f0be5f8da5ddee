"""A peer's connection to the broker that leads, among any number of them."""

import selectors
import time
from collections.abc import Sequence

import zmq

from actiond.model.errors import SetupError
from actiond.wire import codec
from actiond.wire.session import PING_SECONDS, Greeting, Message, Ping, Rejection
from actiond.wire.transport.broker_socket import BrokerSocket
from actiond.wire.transport.curve import read_keys

# Plain integers: arithmetic on pyzmq's enums costs more than the calls that take them.
_EVENTS, _POLLIN = int(zmq.EVENTS), int(zmq.POLLIN)


class LeaderConnection:
    """Never blocks, and is not thread-safe. `urls` are separated by commas; `curve` is a key file.

    Its owner answers each `Greeting` with a hello and all that is unanswered, and calls `ping`
    at least every PING_SECONDS. `fileno` is edge-triggered, and a send can swallow the edge: call
    `receive` after each `send` or `ping`, and wait on the descriptor only after that.
    """

    def __init__(self, urls: str, curve: str | None = None) -> None:
        keys = read_keys(curve) if curve else None
        self._selector = selectors.DefaultSelector()  # one descriptor that stands for them all
        self._lines: list[BrokerSocket] = []
        try:
            for url in dict.fromkeys(url.strip() for url in urls.split(",")):
                self._lines.append(line := BrokerSocket(url, keys))
                self._selector.register(line.socket.fileno(), selectors.EVENT_READ)
        except SetupError:
            self.close()
            raise
        self._leader = self._lines[0]
        self._session: str | None = None
        self._heard_at = time.monotonic()
        self._pinged_at = float("-inf")
        self.ping()

    def fileno(self) -> int:
        if len(self._lines) == 1:
            return self._leader.socket.fileno()
        return int(self._selector.fileno())

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._heard_at

    @property
    def handshake_error(self) -> str | None:
        """Why a broker refuses this peer, if one does."""
        return next((line.handshake_error for line in self._lines if line.handshake_error), None)

    def send(self, messages: Sequence[Message]) -> None:
        self._leader.send(codec.encode(messages))

    def ping(self) -> None:
        """Ping every broker if that is due. Only one that leads answers."""
        now = time.monotonic()
        if now - self._pinged_at >= PING_SECONDS * 0.9:
            self._pinged_at = now
            frame = codec.encode([Ping(self._session)])
            for line in self._lines:
                line.review_handshakes()
                line.send(frame)

    def receive(self) -> list[Message]:
        """All that has arrived, with one `Greeting` for each session."""
        received: list[Message] = []
        for line in self._lines:
            socket = line.socket
            while socket.get(_EVENTS) & _POLLIN:  # type: ignore[operator]
                for message in codec.decode_from_broker(socket.recv()):
                    if type(message) is Greeting:
                        if message.session == self._session:
                            continue
                        self._leader, self._session = line, message.session
                    if line is self._leader or type(message) is Rejection:
                        received.append(message)
                if line is self._leader:
                    self._heard_at = time.monotonic()
        return received

    def close(self) -> None:
        self._selector.close()
        for line in self._lines:
            line.close()
