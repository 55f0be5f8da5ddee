"""The one event loop on which a process runs its users' coroutines."""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import Awaitable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from actiond.sdk.running.forks import ExitIfForked

T = TypeVar("T")

_SPARE_THREADS = 32  # the most that asyncio would have; each starts only when it is needed


class Loop:
    """Its thread starts with the first coroutine."""

    def __init__(self, executor: type[ThreadPoolExecutor] = ThreadPoolExecutor) -> None:
        self._executor = executor
        self.attempts_at_once = 1  # each may hold a thread for long, to fetch or to save
        self._lock = threading.Lock()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        self._closing = False

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._running is None:
                loop = asyncio.new_event_loop()
                loop.set_default_executor(self._executor(self.attempts_at_once + _SPARE_THREADS))
                thread = threading.Thread(target=self._serve, args=[loop], daemon=True)
                self._running = loop, thread
                thread.start()
            return asyncio.run_coroutine_threadsafe(coroutine, self._running[0])

    def resolve(self, value: Any) -> Any:
        """What a `def` or an `async def` gave, waited for. Not for the loop's own thread."""
        return self.submit(_awaited(value)).result() if inspect.isawaitable(value) else value

    def close(self) -> None:
        if self._running:
            loop, thread = self._running
            self._closing = True
            loop.call_soon_threadsafe(loop.stop)
            thread.join()

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            while not self._closing:
                # asyncio lets these two out of a task, but one task must not stop its neighbours.
                with contextlib.suppress(SystemExit, KeyboardInterrupt), ExitIfForked():
                    loop.run_forever()


def run_here(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends, with no event loop."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise RuntimeError(f"{coroutine} needs an event loop")


async def _awaited(value: Awaitable[T]) -> T:
    with ExitIfForked():
        return await value
