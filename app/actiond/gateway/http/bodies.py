"""Bounds the time that request bodies may stall, and the memory that they hold together.

A request that waits for more of its body is listed here. One periodic check refuses those that have
waited too long, so that no request needs a timer of its own.

When the memory is used up, the bodies that have stalled or are larger than the new one are refused,
largest first. If that would not make room, the new one is refused, unless it is small.
"""

import asyncio
import time
from typing import Any

from starlette.types import Message, Receive

from actiond.model.errors import RequestError
from actiond.model.limits import Limits

SMALL_BODY = 64 * 1024
_STALLED_SECONDS = 1.0


class Bodies:
    """A request is identified by its ASGI `receive` function."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # The largest legal body must fit, whatever the option says.
        self._room = max(limits.max_body_memory, limits.max_batch_size, limits.max_action_size)
        self._total = 0
        self._held: dict[Receive, int] = {}
        self._waiting: dict[Receive, tuple[float, asyncio.Task[Any] | None]] = {}
        self._refusals: dict[Receive, RequestError] = {}

    async def read(self, request: Receive) -> Message:
        """Wait for the next piece of the body, or raise the 408 or 503 that ends the wait."""
        task = asyncio.current_task()
        self._waiting[request] = (time.monotonic(), task)
        try:
            return await request()
        except asyncio.CancelledError:
            if task and request in self._refusals and not task.uncancel():
                raise self._refusals.pop(request) from None
            raise
        finally:
            self._waiting.pop(request, None)

    def hold(self, request: Receive, size: int, expected: int) -> None:
        """Record that the body now holds `size` bytes, of the `expected` that it will hold."""
        self._total += size - self._held.get(request, 0)
        self._held[request] = size
        if self._total > self._room and not self._make_room(expected) and expected > SMALL_BODY:
            self.release(request)
            raise self._no_room()

    def release(self, request: Receive) -> None:
        self._total -= self._held.pop(request, 0)

    def refuse_silent(self) -> None:
        for request in self._silent_for(self._limits.body_timeout):
            limit = self._limits.describe("body_timeout")
            detail = f"no more of the body arrived within the limit in seconds of {limit}"
            self._refuse(request, RequestError(408, detail))

    def _make_room(self, expected: int) -> bool:
        held, larger = self._held, max(expected, SMALL_BODY)
        candidates = self._silent_for(_STALLED_SECONDS)
        candidates |= {each for each in self._waiting if held.get(each, 0) > larger}
        candidates &= held.keys()
        if self._total - sum(held[each] for each in candidates) > self._room:
            return False
        for request in sorted(candidates, key=held.__getitem__, reverse=True):
            if self._total > self._room:
                self._refuse(request, self._no_room())
        return True

    def _silent_for(self, seconds: float) -> set[Receive]:
        before = time.monotonic() - seconds
        return {request for request, (since, _) in self._waiting.items() if since < before}

    def _refuse(self, request: Receive, error: RequestError) -> None:
        self.release(request)
        _, task = self._waiting.pop(request)
        if task and task.cancel():
            self._refusals[request] = error

    def _no_room(self) -> RequestError:
        limit = self._limits.describe("max_body_memory")
        return RequestError(
            503, f"the bodies on this gateway are at their limit in bytes of {limit}; try again"
        )
