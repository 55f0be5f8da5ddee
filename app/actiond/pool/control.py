"""What a supervisor and its worker tell each other, as JSON lines on a socket pair."""

import contextlib
import socket

import msgspec
from msgspec import Struct

from actiond.model.templates.definition import Definition
from actiond.pool.options import PoolOptions


class Launch(Struct):
    """A worker's one command-line argument."""

    options: PoolOptions
    pool: str
    worker: str
    scratch: str
    control: int  # inherited descriptors
    slate: int


class Note(Struct, tag=True):
    pass


class Imported(Note):
    definitions: list[Definition]
    has_setup: bool
    unread_tables: dict[str, str | None] = {}  # as `sdk.config` finds them


class Unusable(Note):
    """The target cannot be served."""

    reason: str


class Prepared(Note):
    """Every `setup` has returned."""


class Greeted(Note):
    """The worker has said hello to the broker."""


class Drain(Note):
    """To a worker: finish what is running, and exit."""


_decoder = msgspec.json.Decoder(Imported | Unusable | Prepared | Greeted | Drain)


class Control:
    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        self._partial = b""
        self.hung_up = False

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, note: Note) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` finds that out
            self._socket.sendall(msgspec.json.encode(note) + b"\n")

    def receive(self) -> list[Note]:
        """Never blocks."""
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
