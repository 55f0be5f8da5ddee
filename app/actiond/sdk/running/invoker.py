"""Calling users' code, `def` or `async def`, from the steps of an attempt."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from actiond.sdk.running.forks import ExitIfForked
from actiond.sdk.running.loop import Loop, run_here

T = TypeVar("T")


class Invoker:
    """The steps are coroutines, which for a `def` handler never suspend and so need no loop."""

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

    def finish(self, steps: Coroutine[Any, Any, T]) -> T:
        """Run steps to their end, from any thread but the loop's."""
        return self.loop.submit(steps).result() if self.is_async else run_here(steps)
