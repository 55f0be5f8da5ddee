"""Decides when a workflow that has met an open step stops waiting in place, and unwinds.

A `def` handler unwinds at once. An `async def` one may have other tasks with calls still to make,
so it unwinds once none has made a call for a moment. It stays longer for a child that is running,
and for a long wait in one of several tasks, as the others would sleep through that wait too. In
both cases, the steps that are running finish first.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import NoReturn

from actiond.model.json.codec import Escaped
from actiond.sdk.errors import Abort, Defer, Unwinding
from actiond.wire.work import StoredStep

_QUIET_SECONDS = 0.02
_QUIET_PASSES = 10  # On a busy event loop, a task may need this many passes to reach its next call.
_STAY_SECONDS = 1.0  # This is for the whole attempt.


class Waiting:
    def __init__(self, *, is_async: bool) -> None:
        self._is_async = is_async
        self._lock = threading.Lock()
        self._busy = 0
        self._idle: Future[None] | None = None
        self._waiters: dict[str, asyncio.Future[None]] = {}
        self._staying: set[str] = set()
        self._stay_until = 0.0
        self._timer: asyncio.Task[None] | None = None
        self.handler_task: asyncio.Task[object] | None = None
        self.is_unwinding = False
        self.cause: Abort | Defer | None = None  # None stands for a wait.
        self.names: set[Escaped] = set()  # The handler waits for these steps.

    def __enter__(self) -> None:
        """Count a call as busy: it runs a step, or is talking to the broker."""
        with self._lock:
            if self.is_unwinding:
                raise Unwinding
            self._busy += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._busy -= 1
            if not self._busy and self._idle:
                self._idle.set_result(None)
                self._idle = None
        if self._waiters:
            self._restart_timer()

    async def until_ended(self, step: StoredStep, has_ended: Callable[[], bool]) -> None:
        """Return if the step ends while the handler is still in place, and otherwise unwind."""
        name, seconds = step.name, step.seconds
        self.names.add(name)
        if not self._is_async or self.is_unwinding:
            self.unwind()
        loop = asyncio.get_running_loop()
        self._waiters[name] = waiter = loop.create_future()
        if has_ended():  # The news came on another thread, before there was a waiter to release.
            _release(waiter)
        is_one_of_several = asyncio.current_task() is not self.handler_task
        if step.is_running or (step.kind in ("wait", "ask") and is_one_of_several):
            self._staying.add(name)
            self._stay_until = self._stay_until or time.monotonic() + _STAY_SECONDS
        # Only a replay ends a timed step, so the other tasks must not put that off.
        due = None if seconds is None else loop.call_later(seconds, self.begin_unwinding)
        self._restart_timer()
        try:
            await waiter
        finally:
            del self._waiters[name]
            self._staying.discard(name)
            if due:
                due.cancel()
            if not self.is_unwinding:
                self.names.discard(name)
                self._restart_timer()
        if self.is_unwinding:
            raise Unwinding

    def step_ended(self, name: str) -> None:
        """Any thread may call this."""
        if waiter := self._waiters.get(name):
            waiter.get_loop().call_soon_threadsafe(_release, waiter)

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        is_quiet = self._waiters and not (self._busy or self.is_unwinding)
        self._timer = asyncio.create_task(self._unwind_if_quiet()) if is_quiet else None

    async def _unwind_if_quiet(self) -> None:
        stay = self._stay_until - time.monotonic() if self._staying else 0.0
        await asyncio.sleep(max(stay, _QUIET_SECONDS))
        for _ in range(_QUIET_PASSES):
            await asyncio.sleep(0)
        if not self._busy:
            self.begin_unwinding()

    def begin_unwinding(self, cause: Abort | Defer | None = None) -> None:
        """The first cause counts, even if unwinding began for a wait. A replay meets the others."""
        with self._lock:
            self.is_unwinding, self.cause = True, self.cause or cause
        for name in list(self._waiters):
            self.step_ended(name)

    def unwind(self) -> NoReturn:
        self.begin_unwinding()
        raise Unwinding

    async def until_idle(self, is_on_loop: bool) -> None:
        with self._lock:
            if not self._busy:
                return
            if (idle := self._idle) is None:
                idle = self._idle = Future()
                idle.set_running_or_notify_cancel()  # A waiter must not be able to cancel it.
        if is_on_loop:
            await asyncio.wrap_future(idle)
        else:
            idle.result()


def _release(waiter: "asyncio.Future[None]") -> None:
    if not waiter.done():
        waiter.set_result(None)
