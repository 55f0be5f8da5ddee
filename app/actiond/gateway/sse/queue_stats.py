"""Streams the latest queue stats to their subscribers."""

import asyncio
from collections.abc import AsyncIterator, Callable

import msgspec

from actiond.gateway.auth.principal import OPERATOR
from actiond.gateway.broker_client import BrokerClient
from actiond.model.json.codec import dumps
from actiond.wire import calls

_SECONDS_BETWEEN_CHANGES = 0.1


def stats_json(stats: calls.QueueStats | list[calls.QueueStats]) -> str:
    return dumps(msgspec.to_builtins(stats))


class QueueFeed:
    def __init__(self, broker: BrokerClient) -> None:
        self._broker = broker
        self._subscribers: set[asyncio.Event] = set()
        self._frame = b""
        self._closed = False

    def update(self, queues: calls.Queues) -> None:
        self._frame = f"event: change\ndata: {stats_json(queues.queues)}\n\n".encode()
        self.wake()

    def watch(self) -> None:
        """Ask the broker for the stats now and on each change, if there are subscribers."""
        if self._subscribers:
            self._broker.tell(calls.GetQueues(watch=True), OPERATOR)

    def close(self) -> None:
        self._closed = True
        self.wake()

    async def frames(self, is_allowed: Callable[[], bool]) -> AsyncIterator[bytes]:
        changed = asyncio.Event()
        self._subscribers.add(changed)
        self.watch()
        sent = b""
        try:
            while not self._closed:
                await changed.wait()
                changed.clear()
                if not is_allowed():
                    return
                if self._frame != sent:
                    sent = self._frame
                    yield sent
                    await asyncio.sleep(_SECONDS_BETWEEN_CHANGES)
        finally:
            self._subscribers.remove(changed)
            if not self._subscribers:
                self._broker.tell(calls.GetQueues(watch=False), OPERATOR)

    def wake(self) -> None:
        for changed in self._subscribers:
            changed.set()
