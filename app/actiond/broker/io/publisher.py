"""The PUB socket of `--publish`, which drops events rather than wait for a subscriber."""

import json

import zmq

from actiond.wire.transport.listener import Listener

_MOST_EVENTS_HELD = 2000  # for each subscriber
_LARGE_EVENT = 16 << 10
_MOST_LARGE_BYTES_HELD = 32 << 20  # for all of them together


class Publisher:
    def __init__(self, url: str, curve: str | None) -> None:
        # With a limit on unacknowledged data, the kernel would hang up on a slow subscriber.
        self._listener = Listener(zmq.PUB, url, curve, sndhwm=_MOST_EVENTS_HELD, tcp_maxrt=0)
        self._socket = self._listener.socket
        self._held: list[tuple[zmq.MessageTracker, int]] = []

    def send(self, events: list[tuple[str, str]]) -> None:
        """Each is an agent's escaped `@id` and JSON. Call it on every turn, even with none."""
        self._socket.get(zmq.EVENTS)  # takes in new subscribers, and frees those that have left
        for agent, text in events:
            topic, data = json.loads(f'"{agent}"').encode(errors="backslashreplace"), text.encode()
            if len(data) < _LARGE_EVENT:
                self._socket.send_multipart([topic, data])
            else:
                self._send_large(topic, data)

    def _send_large(self, topic: bytes, data: bytes) -> None:
        """ZeroMQ counts messages and not bytes, so these are counted here."""
        self._held = [(tracker, size) for tracker, size in self._held if not tracker.done]
        if sum(size for _, size in self._held) < _MOST_LARGE_BYTES_HELD:
            frame = zmq.Frame(data, track=True, copy=False)
            self._socket.send_multipart([topic, frame], copy=False)
            assert frame.tracker
            self._held.append((frame.tracker, len(data)))

    def close(self) -> None:
        self._listener.close()
