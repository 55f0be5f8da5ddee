"""The one event loop for a process's user coroutines, and the calls into user code."""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from actiond.sdk.errors import Unwinding
from actiond.sdk.running.forks import ExitIfForked

T = TypeVar("T")

_SPARE_THREADS = 32  # This is asyncio's own maximum. Threads start only when needed.


class Loop:
    """An event loop on its own thread, which starts when the first coroutine is submitted."""

    def __init__(self, executor: type[ThreadPoolExecutor] = ThreadPoolExecutor) -> None:
        self._executor = executor
        # Each attempt may occupy a thread to fetch or save a file.
        self.max_concurrent_attempts = 1
        self._lock = threading.Lock()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        self._closing = False

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._running is None:
                loop = asyncio.new_event_loop()
                loop.set_default_executor(
                    self._executor(self.max_concurrent_attempts + _SPARE_THREADS)
                )
                loop.set_exception_handler(_log_unless_unwinding)
                thread = threading.Thread(target=self._serve, args=[loop], daemon=True)
                self._running = loop, thread
                thread.start()
            return asyncio.run_coroutine_threadsafe(coroutine, self._running[0])

    def resolve(self, value: Any) -> Any:
        """Return the value, awaited if need be. Do not call this on the loop's thread."""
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
                # asyncio propagates these two from a task, but the other tasks must go on.
                with contextlib.suppress(SystemExit, KeyboardInterrupt), ExitIfForked():
                    loop.run_forever()


def _log_unless_unwinding(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A wait unwinds all of a workflow's tasks, and the handler need not have awaited each."""
    if not isinstance(context.get("exception"), Unwinding):
        loop.default_exception_handler(context)


def run_without_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends, with no event loop."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise RuntimeError(f"{coroutine} needs an event loop")


async def _awaited(value: Awaitable[T]) -> T:
    with ExitIfForked():
        return await value


class Invoker:
    """Calls user code, `def` or `async def`. For a `def` handler, its methods never suspend."""

    def __init__(self, loop: Loop, *, is_async: bool) -> None:
        self.loop = loop
        self.is_async = is_async

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with ExitIfForked():
            value = function(*arguments)
            if not self.is_async:
                return self.loop.resolve(value)
            return await value if inspect.isawaitable(value) else value

    async def blocking(self, function: Callable[..., T], *arguments: Any) -> T:
        if self.is_async:
            return await asyncio.to_thread(function, *arguments)
        return function(*arguments)

    def finish(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Run the coroutine and return its result. Do not call this on the loop's thread."""
        if self.is_async:
            return self.loop.submit(coroutine).result()
        return run_without_loop(coroutine)
