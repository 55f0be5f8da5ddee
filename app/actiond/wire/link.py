"""A peer's connection to the broker that leads, among any number of them."""

import selectors
import time
from collections.abc import Sequence

import zmq

from actiond.model.problems import SetupError
from actiond.wire import codec
from actiond.wire.addresses import check_broker_url
from actiond.wire.session import PING_SECONDS, Greeting, Message, Ping, Rejection

# Plain integers: arithmetic on pyzmq's enums costs more than the calls that take them.
_EVENTS, _POLLIN = int(zmq.EVENTS), int(zmq.POLLIN)


class Link:
    """Never blocks, and is not thread-safe. `urls` are separated by commas.

    Its owner answers each `Greeting` with a hello and all that is unanswered, and calls `ping`
    at least every PING_SECONDS. `fileno` is edge-triggered, and a send can swallow the edge: call
    `receive` after each `send` or `ping`, and wait on the descriptor only after that.
    """

    def __init__(self, urls: str) -> None:
        self._context = zmq.Context()
        self._selector = selectors.DefaultSelector()  # one descriptor that stands for them all
        self._sockets: list[zmq.Socket[bytes]] = []
        try:
            for url in dict.fromkeys(url.strip() for url in urls.split(",")):
                self._connect(url)
        except SetupError:
            self.close()
            raise
        self._leader = self._sockets[0]
        self._session: str | None = None
        self._heard_at = time.monotonic()
        self._pinged_at = float("-inf")
        self.ping()

    def _connect(self, url: str) -> None:
        check_broker_url(url)
        socket = self._context.socket(zmq.DEALER)
        self._sockets.append(socket)
        socket.sndhwm = socket.rcvhwm = 0
        socket.linger = 0
        socket.reconnect_ivl = 50
        try:
            socket.connect(url)
        except zmq.ZMQError as error:
            raise SetupError(f"cannot connect to {url}: {error.strerror}") from None
        self._selector.register(socket.fileno(), selectors.EVENT_READ)

    def fileno(self) -> int:
        if len(self._sockets) == 1:
            return self._leader.fileno()
        return int(self._selector.fileno())  # type: ignore[attr-defined]

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._heard_at

    def send(self, messages: Sequence[Message]) -> None:
        self._leader.send(codec.encode(messages))

    def ping(self) -> None:
        """Ping every broker if that is due. Only one that leads answers."""
        now = time.monotonic()
        if now - self._pinged_at >= PING_SECONDS * 0.9:
            self._pinged_at = now
            frame = codec.encode([Ping(self._session)])
            for socket in self._sockets:
                socket.send(frame)

    def receive(self) -> list[Message]:
        """All that has arrived, with one `Greeting` for each session."""
        received: list[Message] = []
        for socket in self._sockets:
            while socket.get(_EVENTS) & _POLLIN:  # type: ignore[operator]
                for message in codec.decode_from_broker(socket.recv()):
                    if type(message) is Greeting:
                        if message.session == self._session:
                            continue
                        self._leader, self._session = socket, message.session
                    if socket is self._leader or type(message) is Rejection:
                        received.append(message)
                if socket is self._leader:
                    self._heard_at = time.monotonic()
        return received

    def close(self) -> None:
        self._selector.close()
        self._context.destroy()
