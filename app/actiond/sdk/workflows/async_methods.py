"""`step`, `gather`, `wait` and `ask` on an `async def` handler's context, with their types."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import Any, Literal, overload

from actiond.sdk.base_context import BaseContext
from actiond.sdk.encoding.typed_results import reader_of_return
from actiond.sdk.errors import Canceled, StepFailed, seconds_until
from actiond.sdk.handler_types import Inputs, T
from actiond.sdk.prepared import Prepared
from actiond.sdk.workflows import children, questions, steps
from actiond.sdk.workflows.children import Child
from actiond.sdk.workflows.methods import Answerer, Duration


class _TaskCanceled(Canceled, asyncio.CancelledError):
    """A cancellation that both `except Canceled` and `except CancelledError` catch."""


class AsyncWorkflowMethods(BaseContext):
    @contextlib.contextmanager
    def _cancelable(self) -> Iterator[None]:
        try:
            yield
        except (Canceled, asyncio.CancelledError):
            if self.canceled:
                raise _TaskCanceled from None
            raise

    @overload
    async def step(
        self,
        name: str,
        function: Callable[Inputs, Awaitable[T]],
        /,
        *args: Inputs.args,
        **kwargs: Inputs.kwargs,
    ) -> T: ...
    @overload
    async def step(
        self,
        name: str,
        function: Callable[Inputs, T],
        /,
        *args: Inputs.args,
        **kwargs: Inputs.kwargs,
    ) -> T: ...
    async def step(
        self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        """As `Context.step`."""
        bound = partial(function, *args, **kwargs)
        with self._cancelable():
            return await steps.step(self._workflow, name, bound, reader_of_return(function))

    @overload
    async def gather(
        self,
        name: str,
        actions: Iterable[Prepared[T]],
        /,
        return_exceptions: Literal[False] = False,
    ) -> list[T]: ...
    @overload
    async def gather(
        self, name: str, actions: Iterable[Prepared[T]], /, return_exceptions: bool
    ) -> list[T | StepFailed]: ...
    @overload
    async def gather(
        self, name: str, actions: Iterable[Child], /, return_exceptions: bool = False
    ) -> list[Any]: ...
    async def gather(
        self, name: str, actions: Iterable[Child], /, return_exceptions: bool = False
    ) -> list[Any]:
        """As `Context.gather`."""
        with self._cancelable():
            return await children.gather(self._workflow, name, actions, return_exceptions)

    async def wait(self, name: str, when: Duration | datetime, /) -> None:
        """As `Context.wait`."""
        seconds = seconds_until(when, "ctx.wait")
        with self._cancelable():
            return await self._workflow.wait(name, seconds)

    @overload
    async def ask(
        self,
        name: str,
        type: type[T],
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> T: ...
    @overload
    async def ask(
        self,
        name: str,
        type: object,
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> Any: ...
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
            return await questions.ask(self._workflow, name, type, description, timeout, by, notify)
