"""The messages between a supervisor and its worker, sent as JSON lines on a socket pair."""

import contextlib
import socket

import msgspec
from msgspec import Struct

from actiond.model.templates.definition import Definition
from actiond.pool.options import PoolOptions


class WorkerSpec(Struct):
    """A worker's settings, which it gets as its only command-line argument."""

    options: PoolOptions
    pool: str
    worker: str
    scratch: str
    control: int  # This and the next are inherited file descriptors.
    shared_state: int


class ControlMessage(Struct, tag=True):
    pass


class Imported(ControlMessage):
    definitions: list[Definition]
    has_setup: bool
    unused_tables: dict[str, str | None] = {}  # Each config table maps to a likely class name.


class LoadFailed(ControlMessage):
    """The target cannot be served."""

    reason: str


class Prepared(ControlMessage):
    """Every `setup` has returned."""


class Greeted(ControlMessage):
    """The worker has said hello to the broker."""


class Drain(ControlMessage):
    """The supervisor tells the worker to finish its running actions and exit."""


_decoder = msgspec.json.Decoder(Imported | LoadFailed | Prepared | Greeted | Drain)


class Control:
    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        self._partial = b""
        self.hung_up = False

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, message: ControlMessage) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` notices the closed socket.
            self._socket.sendall(msgspec.json.encode(message) + b"\n")

    def receive(self) -> list[ControlMessage]:
        """Return the messages that have arrived, without blocking."""
        try:
            while chunk := self._socket.recv(65536, socket.MSG_DONTWAIT):
                self._partial += chunk
            self.hung_up = True
        except ConnectionError:
            self.hung_up = True
        except BlockingIOError:
            pass
        *lines, self._partial = self._partial.split(b"\n")
        return [_decoder.decode(line) for line in lines]

    def close(self) -> None:
        self._socket.close()
