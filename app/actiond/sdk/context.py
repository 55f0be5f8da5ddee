"""The `ctx` object, through which a running handler reads its attempt and reports on it."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

from actiond.sdk.base_context import BaseContext
from actiond.sdk.encoding.typed_results import reader_of_return
from actiond.sdk.errors import Canceled, seconds_until
from actiond.sdk.files import File, MediaObject
from actiond.sdk.running.loop import run_without_loop
from actiond.sdk.workflows import calls
from actiond.sdk.workflows.workflow import Child

Inputs = ParamSpec("Inputs")
T = TypeVar("T")
Duration = float | timedelta
Answerer = Literal["operator", "owner"]


class Context(BaseContext):
    """The context of a `def` handler."""

    def sleep(self, seconds: float) -> None:
        """Wait, but raise `Canceled` as soon as the attempt is asked to stop."""
        self._cancellation.sleep(seconds)

    def output(self, chunk: Any) -> None:
        """Stream a piece of the result. This waits while too much is undelivered."""
        if stored := self._write(chunk):
            self._cancellation.wait_for(stored)

    def checkpoint(self, state: Any) -> None:
        """Save JSON as the next attempt's `state`, and return once it is on disk."""
        self._cancellation.wait_for(self._report_state(self._encode_state(state)))

    def fetch(self, media: Mapping[str, Any] | str) -> File:
        """Copy a MediaObject's content into `scratch`."""
        return self._files.fetch(media)

    def save(self, path: Path | str, **properties: Any) -> MediaObject:
        """Store a file. `properties`, such as `name`, go into its MediaObject."""
        return self._files.save(Path(path), properties)

    def step(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run the function and store its result, or return the result stored under this name."""
        bound = partial(function, *args, **kwargs)
        return run_without_loop(self._workflow.step(name, bound, reader_of_return(function)))

    def call(self, name: str, handler: Any, /, *args: Any, **inputs: Any) -> Any:
        """Run another action as a child, and return its result. Raise `StepFailed` if it fails."""
        return run_without_loop(calls.call(self._workflow, name, handler, args, inputs))

    def gather(
        self, name: str, actions: Iterable[Child], /, return_exceptions: bool = False
    ) -> list[Any]:
        """Run many children at once, and return their results in order once all have ended."""
        return run_without_loop(calls.gather(self._workflow, name, actions, return_exceptions))

    def wait(self, name: str, when: Duration | datetime, /) -> None:
        """Sleep for so long, or until then, holding no worker. The end is fixed the first time."""
        seconds = seconds_until(when, "ctx.wait")
        return run_without_loop(self._workflow.wait(name, seconds))

    def ask(
        self,
        name: str,
        type: Any,
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> Any:
        """Wait for an answer of this type. `notify` is given a link to a form for it."""
        return run_without_loop(
            calls.ask(self._workflow, name, type, description, timeout, by, notify)
        )


class _TaskCanceled(Canceled, asyncio.CancelledError):
    """A cancellation that both `except Canceled` and `except CancelledError` catch."""


class AsyncContext(BaseContext):
    """The context of an `async def` handler."""

    _is_async = True

    async def sleep(self, seconds: float) -> None:
        """As `Context.sleep`."""
        with self._cancelable():
            self._cancellation.check()
            await asyncio.sleep(seconds)

    def output(self, chunk: Any) -> None:
        """Stream a piece of the result. This never waits, as that would stop the whole loop."""
        self._write(chunk)

    async def checkpoint(self, state: Any) -> None:
        """As `Context.checkpoint`."""
        with self._cancelable():
            stored = self._report_state(await asyncio.to_thread(self._encode_state, state))
            self._cancellation.check()
            await asyncio.wrap_future(stored)

    @contextlib.contextmanager
    def _cancelable(self) -> Iterator[None]:
        try:
            yield
        except (Canceled, asyncio.CancelledError):
            if self.canceled:
                raise _TaskCanceled from None
            raise

    async def fetch(self, media: Mapping[str, Any] | str) -> File:
        """As `Context.fetch`."""
        with self._cancelable():
            return await asyncio.to_thread(self._files.fetch, media)

    async def save(self, path: Path | str, **properties: Any) -> MediaObject:
        """As `Context.save`."""
        return await asyncio.to_thread(self._files.save, Path(path), properties)

    async def step(
        self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        """As `Context.step`."""
        bound = partial(function, *args, **kwargs)
        with self._cancelable():
            return await self._workflow.step(name, bound, reader_of_return(function))

    async def call(self, name: str, handler: Any, /, *args: Any, **inputs: Any) -> Any:
        """As `Context.call`."""
        with self._cancelable():
            return await calls.call(self._workflow, name, handler, args, inputs)

    async def gather(
        self, name: str, actions: Iterable[Child], /, return_exceptions: bool = False
    ) -> list[Any]:
        """As `Context.gather`."""
        with self._cancelable():
            return await calls.gather(self._workflow, name, actions, return_exceptions)

    async def wait(self, name: str, when: Duration | datetime, /) -> None:
        """As `Context.wait`."""
        seconds = seconds_until(when, "ctx.wait")
        with self._cancelable():
            return await self._workflow.wait(name, seconds)

    async def ask(
        self,
        name: str,
        type: Any,
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> Any:
        """As `Context.ask`."""
        with self._cancelable():
            return await calls.ask(self._workflow, name, type, description, timeout, by, notify)
