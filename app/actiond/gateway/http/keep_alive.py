"""Gives a connection one task and one timer, where uvicorn makes both for each request."""

import asyncio
import time
from collections.abc import Sized
from contextvars import Context

from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle


class KeepAliveProtocol(HttpToolsProtocol):
    """Behind a proxy, many clients share a connection, so only a clean task is used again."""

    _next_request: asyncio.Future[RequestResponseCycle | None] | None = None  # a task awaits it
    _answering: RequestResponseCycle | None = None
    _idle_since: float | None = None  # None while a request is being answered
    _idle_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _PipelineFlow(transport, self.pipeline)
        self._begin_idling()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # uvicorn tells only the request that came last, which may still wait in the pipeline.
        self.pipeline.clear()
        if self._answering and not self._answering.response_complete:
            self._answering.disconnected = True
            self._answering.message_event.set()
        self._wake_task(None)
        if self._idle_timer:
            self._idle_timer.cancel()

    def on_response_complete(self) -> None:
        if self.transport.is_closing():
            return
        if self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
        else:
            self._begin_idling()
        if self.flow.read_paused:
            self.flow.resume_reading()

    def _begin_idling(self) -> None:
        self._idle_since = time.monotonic()
        if self._idle_timer is None:
            self._close_if_idle()

    def _close_if_idle(self) -> None:
        self._idle_timer = None
        if self._idle_since is None:
            return  # the next answer starts the timer again
        left = self._idle_since + self.timeout_keep_alive - time.monotonic()
        if left > 0:
            self._idle_timer = self.loop.call_later(left, self._close_if_idle)
        else:
            self.timeout_keep_alive_handler()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        self._answering, self._idle_since = cycle, None
        # No task waits for the first request, or while the last is still cleaning up.
        if not self._wake_task(cycle):
            context = Context()  # not a copy, as a pipelined request starts from within the last
            task = self.loop.create_task(self._serve(cycle, app, context), context=context)
            task.add_done_callback(self.tasks.discard)
            self.tasks.add(task)

    def _wake_task(self, cycle: RequestResponseCycle | None) -> bool:
        awaited, self._next_request = self._next_request, None
        if awaited is None or awaited.cancelled():
            return False
        awaited.set_result(cycle)
        return True

    async def _serve(
        self, cycle: RequestResponseCycle | None, app: ASGI3Application, context: Context
    ) -> None:
        task = asyncio.current_task()
        assert task
        while cycle:
            await cycle.run_asgi(app)
            is_clean = not context and not task.cancelling()
            if not is_clean or self._next_request or self.transport.is_closing():
                return
            self._next_request = self.loop.create_future()
            cycle = await self._next_request


class _PipelineFlow(FlowControl):
    """Reads no more while requests wait their turn, which would otherwise pile up without end."""

    def __init__(self, transport: asyncio.Transport, pipeline: Sized) -> None:
        super().__init__(transport)
        self._pipeline = pipeline

    def resume_reading(self) -> None:
        if not self._pipeline:
            super().resume_reading()
