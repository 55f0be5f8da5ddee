"""A peer's socket to one broker, which dials again by itself and says why it is turned away."""

import threading
from contextlib import suppress

import structlog
import zmq
from zmq.utils.monitor import recv_monitor_message

from actiond.model.errors import SetupError
from actiond.wire.transport import ipc
from actiond.wire.transport.addresses import check_url, uses_curve
from actiond.wire.transport.curve import CurveKeys
from actiond.wire.transport.tcp import drop_when_dead, watch

_NOBLOCK = int(zmq.NOBLOCK)
_HANDSHAKES = (
    zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)
# A broker that dies in mid-handshake looks like one with another key, but not so many times.
_HANG_UPS_TO_TELL = 3
_CLOSE_SECONDS = 0.25

log = structlog.get_logger()


class BrokerSocket:
    """Each line has its own context, and so its own I/O thread.

    ZeroMQ resolves host names on that thread, so a slow look-up stalls every socket that shares it.
    """

    def __init__(self, url: str, keys: CurveKeys | None) -> None:
        check_url(url, secured=keys is not None)
        ipc.check_length(url)
        self.url = url
        self.handshake_error: str | None = None  # why the handshakes fail
        self._keys = keys if uses_curve(url) else None
        self._hang_ups = 0
        self._context = zmq.Context()
        self.socket = socket = self._context.socket(zmq.DEALER)
        socket.sndhwm = socket.rcvhwm = 0
        socket.linger = 0
        socket.reconnect_ivl = 50
        socket.ipv6 = "[" in url
        drop_when_dead(socket)
        if self._keys:
            self._keys.secure_client(socket)
        self._monitor = watch(socket, _HANDSHAKES)
        try:
            socket.connect(url)
        except zmq.ZMQError as error:
            self.close()
            raise SetupError(f"cannot connect to {url}: {error.strerror}") from None

    def send(self, frame: bytes) -> None:
        try:
            self.socket.send(frame, _NOBLOCK)
        except zmq.Again:
            self._redial()

    def close(self) -> None:
        self.socket.disable_monitor()
        self._monitor.close()
        self.socket.close()
        # Ending a context waits for a look-up in progress, which must not delay the caller's exit.
        ending = threading.Thread(target=self._context.term, name="close line", daemon=True)
        ending.start()
        ending.join(_CLOSE_SECONDS)

    def _redial(self) -> None:
        """ZeroMQ gives up for good on a broker that has refused it, whose keys may yet change.

        No dropped frame is missed: a new connection is greeted, and its owner sends all again.
        """
        with suppress(zmq.ZMQError):
            self.socket.disconnect(self.url)
        self.socket.connect(self.url)

    def review_handshakes(self) -> None:
        """Log a cause of failure once, until a handshake succeeds."""
        event = None
        while self._monitor.poll(0):
            event = recv_monitor_message(self._monitor)["event"]
            if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                if self.handshake_error:
                    log.info("the broker admits this peer now", broker=self.url)
                self.handshake_error, self._hang_ups = None, 0
                continue
            self._hang_ups += 1
            if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH and self._keys:
                self._tell(f"its key file does not list {self._keys.public} under `peers`")
            elif self._hang_ups >= _HANG_UPS_TO_TELL and not self.handshake_error:
                self._tell(
                    "it has another key, or none: give both ends --curve files from one folder"
                    if self._keys
                    else "it may need a key: add --curve FOLDER/peer.key"
                )
        if event in (zmq.EVENT_HANDSHAKE_FAILED_AUTH, zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL):
            self._redial()  # after a very quick refusal, sends go on succeeding, to nowhere

    def _tell(self, handshake_error: str) -> None:
        if handshake_error != self.handshake_error:
            self.handshake_error = handshake_error
            log.error("the broker refuses this peer", broker=self.url, reason=handshake_error)
