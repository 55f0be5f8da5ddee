"""Stopping an attempt from beside it: the veto, the callbacks, and the cancelling of its task."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from actiond.model.jsontext import Document
from actiond.sdk import errors
from actiond.sdk.loading.registry import BoundHandler
from actiond.sdk.running.cancellation import Callback, Cancellation
from actiond.telemetry.logs import current_action, log_error

OnVeto = Callable[[str], None]


class Stopper:
    def __init__(
        self, performer: BoundHandler, action: Document, cancellation: Cancellation
    ) -> None:
        self.timeout: str | None = None  # which one was passed, if that is why it stops
        self.task: asyncio.Task[Any] | None = None  # in which the handler runs
        self.under_way = threading.Lock()
        self._performer = performer
        self._action = action
        self._id: str = action["execution"]["id"]
        self._cancellation = cancellation

    def stop(self, *, timeout: str | None, on_veto: OnVeto | None) -> None:
        """Ask the attempt to end, from any thread. Without `on_veto` it cannot refuse."""

        def consider() -> None:
            current_action.set(self._id)
            with self.under_way:
                self._consider(timeout, on_veto)

        threading.Thread(target=consider, daemon=True).start()

    async def watching(self, pending: Awaitable[Any]) -> Any:
        """For the coroutine that a `def` decorator hands back from an `async def` handler."""
        self.task = asyncio.current_task()
        if self._cancellation.requested:
            self._cancel_task()
        return await pending

    def _consider(self, timeout: str | None, on_veto: OnVeto | None) -> None:
        if self._cancellation.closed or self._cancellation.requested:
            return
        caller = self._performer.caller
        if on_veto and (hook := self._performer.on_cancel_request):
            try:
                caller.loop.resolve(hook(self._action))
            except BaseException as veto:
                on_veto(errors.describe(veto))
                return
        self.timeout = timeout
        if (callbacks := self._cancellation.request()) is not None:
            caller.finish(self._interrupt(callbacks))

    async def _interrupt(self, callbacks: list[Callback]) -> None:
        caller = self._performer.caller
        for callback in callbacks:
            try:
                await caller.call(callback)
            except BaseException as error:
                log_error("an on_cancel callback raised", error)
        if caller.is_async:
            self._cancel_task()
        elif self.task:
            self.task.get_loop().call_soon_threadsafe(self._cancel_task)

    def _cancel_task(self) -> None:
        # This runs on the task's own loop, so the handler cannot end between these two lines.
        if self.task and not self._cancellation.closed and self.task.cancel():
            self._cancellation.observe()
