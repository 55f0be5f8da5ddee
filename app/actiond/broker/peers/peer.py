"""A connected gateway, supervisor or worker, and the messages held for it until the commit."""

import secrets
from collections import defaultdict
from typing import TypeAlias

from actiond.wire.session import Message

Outbox: TypeAlias = defaultdict[bytes, list[Message]]


class Peer:
    def __init__(self, address: bytes, outbox: Outbox, heard_at: float) -> None:
        self.address = address
        self.session = secrets.token_hex(8)
        self.heard_at = heard_at
        self.open = True
        self._outbox = outbox

    def send(self, message: Message) -> None:
        if self.open:
            self._outbox[self.address].append(message)
