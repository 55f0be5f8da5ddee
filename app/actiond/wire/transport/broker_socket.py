"""A peer's socket to one broker. It reconnects by itself, and logs why a handshake fails."""

import threading
from contextlib import suppress

import structlog
import zmq
from zmq.utils.monitor import recv_monitor_message

from actiond.model.errors import SetupError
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
# A broker that dies during a handshake looks like one with another CURVE key, so the cause is
# logged only after this many failures.
_FAILURES_BEFORE_LOGGING = 3
_CLOSE_SECONDS = 0.25

log = structlog.get_logger()


class BrokerSocket:
    """Each socket has its own ZeroMQ context, and so its own I/O thread.

    ZeroMQ resolves host names on that thread, so a slow look-up stalls every socket that shares it.
    """

    def __init__(self, url: str, keys: CurveKeys | None) -> None:
        check_url(url, secured=keys is not None)
        self.url = url
        self.handshake_error: str | None = None
        self._keys = keys if uses_curve(url) else None
        self._failures = 0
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
            self._reconnect()

    def close(self) -> None:
        self.socket.disable_monitor()
        self._monitor.close()
        self.socket.close()
        # Ending a context waits for a look-up in progress, which must not delay the caller's exit.
        closer = threading.Thread(target=self._context.term, name="close socket", daemon=True)
        closer.start()
        closer.join(_CLOSE_SECONDS)

    def _reconnect(self) -> None:
        """Connect anew, as ZeroMQ never retries after a refusal, though the keys may change.

        Dropped frames do no harm: the new connection starts a session, in which the peer resends.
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
                self.handshake_error, self._failures = None, 0
                continue
            self._failures += 1
            if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH and self._keys:
                self._log_refusal(f"its key file does not list {self._keys.public} under `peers`")
            elif self._failures >= _FAILURES_BEFORE_LOGGING and not self.handshake_error:
                self._log_refusal(
                    "it has another key, or none: give both ends --curve files from one folder"
                    if self._keys
                    else "it may need a key: add --curve FOLDER/peer.key"
                )
        if event in (zmq.EVENT_HANDSHAKE_FAILED_AUTH, zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL):
            self._reconnect()  # After a very quick refusal, sends succeed but go nowhere.

    def _log_refusal(self, handshake_error: str) -> None:
        if handshake_error != self.handshake_error:
            self.handshake_error = handshake_error
            log.error("the broker refuses this peer", broker=self.url, reason=handshake_error)
