"""The PUB socket of `--publish`, which drops events rather than wait for a subscriber."""

import json

import zmq

from actiond.wire.transport.listener import Listener

_MAX_EVENTS_HELD = 2000  # for each subscriber
_LARGE_EVENT = 16 << 10
_MAX_LARGE_BYTES_HELD = 32 << 20  # for all of them together


class Publisher:
    def __init__(self, url: str, curve: str | None) -> None:
        # With a limit on unacknowledged data, the kernel would hang up on a slow subscriber.
        self._listener = Listener(zmq.PUB, url, curve, sndhwm=_MAX_EVENTS_HELD, tcp_maxrt=0)
        self._socket = self._listener.socket
        self._held: list[tuple[zmq.MessageTracker, int]] = []

    def send(self, events: list[tuple[str, str]]) -> None:
        """Publish each event under its agent's `@id`. Call this on every turn, even with none."""
        self._socket.get(zmq.EVENTS)  # This makes ZeroMQ notice subscribers that came or left.
        for agent, text in events:
            topic, data = json.loads(f'"{agent}"').encode(errors="backslashreplace"), text.encode()
            if len(data) < _LARGE_EVENT:
                self._socket.send_multipart([topic, data])
            else:
                self._send_large(topic, data)

    def _send_large(self, topic: bytes, data: bytes) -> None:
        """ZeroMQ's limit counts messages, not bytes, so large events are limited here."""
        self._held = [(tracker, size) for tracker, size in self._held if not tracker.done]
        if sum(size for _, size in self._held) < _MAX_LARGE_BYTES_HELD:
            frame = zmq.Frame(data, track=True, copy=False)
            self._socket.send_multipart([topic, frame], copy=False)
            assert frame.tracker
            self._held.append((frame.tracker, len(data)))

    def close(self) -> None:
        self._listener.close()
