"""A peer's connection to the broker."""

import time
from collections.abc import Sequence

import zmq

from actiond.model.problems import SetupError
from actiond.wire import codec
from actiond.wire.addresses import check_broker_url
from actiond.wire.session import PING_SECONDS, Greeting, Message, Ping

# Plain integers: arithmetic on pyzmq's enums costs more than the calls that take them.
_EVENTS, _POLLIN = int(zmq.EVENTS), int(zmq.POLLIN)


class Link:
    """Never blocks, and is not thread-safe.

    Its owner answers each `Greeting` with a hello and all that is unanswered, and calls `ping`
    at least every PING_SECONDS. `fileno` is edge-triggered, and a send can swallow the edge: call
    `receive` after each `send` or `ping`, and wait on the descriptor only after that.
    """

    def __init__(self, url: str) -> None:
        check_broker_url(url)
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.DEALER)
        self._socket.sndhwm = self._socket.rcvhwm = 0
        self._socket.linger = 0
        self._socket.reconnect_ivl = 50
        try:
            self._socket.connect(url)
        except zmq.ZMQError as error:
            self.close()
            raise SetupError(f"cannot connect to {url}: {error.strerror}") from None
        self._session: str | None = None
        self._heard_at = time.monotonic()
        self._pinged_at = float("-inf")
        self.ping()

    def fileno(self) -> int:
        return int(self._socket.fd)

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._heard_at

    def send(self, messages: Sequence[Message]) -> None:
        self._socket.send(codec.encode(messages))

    def ping(self) -> None:
        """Send a ping if one is due."""
        now = time.monotonic()
        if now - self._pinged_at >= PING_SECONDS * 0.9:
            self._pinged_at = now
            self.send([Ping()])

    def receive(self) -> list[Message]:
        """All that has arrived, with one `Greeting` for each session."""
        received: list[Message] = []
        while self._socket.get(_EVENTS) & _POLLIN:  # type: ignore[operator]
            self._heard_at = time.monotonic()
            for message in codec.decode_from_broker(self._socket.recv()):
                if isinstance(message, Greeting):
                    if message.session == self._session:
                        continue
                    self._session = message.session
                received.append(message)
        return received

    def close(self) -> None:
        self._socket.close()
        self._context.term()
