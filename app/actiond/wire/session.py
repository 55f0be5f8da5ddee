"""The messages that open a session and keep it alive.

Within a session nothing is lost or reordered. The broker greets each connection that it does not
know, and ignores all else from it until the peer's hello echoes that greeting. So after a restart
or a reconnection the peer says hello again, then resends whatever was not yet answered.
"""

from msgspec import Struct

PING_SECONDS = 0.5


class Message(Struct, tag=True, omit_defaults=True, gc=False):
    """A MessagePack map, whose `type` is the name of its class."""


class Ping(Message):
    """From a peer, every PING_SECONDS."""

    session: str | None = None  # the one that the peer is in, with whichever broker


class Pong(Message):
    pass


class Greeting(Message):
    session: str
    blobs: str  # where the service keeps its files


class Hello(Message):
    session: str


class Rejection(Message):
    """The broker will not work with this peer, which should say why and stop."""

    reason: str
