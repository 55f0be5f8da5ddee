"""The `ctx` object, through which a running handler reads its attempt and reports on it."""

import asyncio
import contextlib
import inspect
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from actiond.model.action.ids import iri_for, new_id
from actiond.model.json.codec import Document
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.sdk.encoding.payloads import check_next_action, encode_chunk, encode_state
from actiond.sdk.errors import Canceled, TooManyChildren
from actiond.sdk.files import AttemptFiles, File, MediaObject
from actiond.sdk.progress import ProgressEvent, ProgressFeed
from actiond.sdk.running.cancellation import Callback, Cancellation
from actiond.sdk.running.output import OutputStream
from actiond.sdk.running.runtime import Receipt, Reporter, Runtime
from actiond.wire.work import Assign, Checkpoint, ReadAfter


class BaseContext:
    """The context members that never block. Any thread may use them."""

    def __init__(
        self,
        action: Document,
        assign: Assign,
        runtime: Runtime,
        reporter: Reporter,
        cancellation: Cancellation,
        files: AttemptFiles,
    ) -> None:
        self.action = action
        self.attempt = assign.attempt
        # Every attempt and retry has the same value, so another service can detect a repeat.
        self.idempotency_key: str = assign.idempotency_key or action["execution"]["id"]
        self.state: Any = None if assign.state is None else json.loads(assign.state)
        self._assign = assign
        self._client_times = assign.client_times
        self._loop = runtime.loop
        self._limits = runtime.limits
        self._reporter = reporter
        self._output = OutputStream(reporter, assign.token, runtime.limits)
        self._queue: str = self.action["execution"]["queue"]
        self._cancellation = cancellation
        self._feed = ProgressFeed(self.action["@id"], reporter, self._cancellation)
        self._files = files
        self._next_actions: list[str] = []
        self._secrets_sent: list[str] = []

    @cached_property
    def after(self) -> list[Document]:
        """The actions that this one waited for. If they are many, the first use fetches them."""
        actions = list(map(json.loads, self._assign.after))
        while len(actions) < self._assign.after_count:
            receipt = self._reporter.send(ReadAfter(0, self._assign.token, len(actions)))
            if not (page := receipt.result()):
                raise Canceled  # The broker has given the action to another worker.
            actions += map(json.loads, page)
        return actions

    def emit_event(self, description: str) -> ProgressEvent:
        """Publish a step of the work."""
        return self._feed.emit(description)

    def progress(self, percent: float, description: str | None = None) -> None:
        """Say how far the whole attempt is, from 0 to 100."""
        self._feed.update_overall(percent, description, self._queue)

    @property
    def canceled(self) -> bool:
        """Whether a stop was requested. Once a handler sees True, its action cannot complete."""
        return self._cancellation.observe()

    def on_cancel(self, callback: Callback) -> None:
        """Call `callback` when the attempt is asked to stop, or now if it has been."""
        if not self._cancellation.add(callback) and inspect.iscoroutine(pending := callback()):
            self._loop.submit(pending)

    def then(self, action: Mapping[str, Any]) -> str:
        """Queue another action if this attempt completes or defers, and return its `@id`."""
        iri = action.get("@id")
        if not isinstance(iri, str) or iri.startswith("_:") or iri == self._feed.about:
            iri = iri_for(new_id())
        encoder = InputEncoder(self._files)
        text = encoder.encode({**action, "@id": iri})
        check_next_action(text, self._limits)
        # The one past the limit is kept, so that the action fails even if the error is caught.
        if len(self._next_actions) <= self._limits.max_children:
            self._next_actions.append(text)
        if len(self._next_actions) > self._limits.max_children:
            limit = self._limits.describe("max_children")
            raise TooManyChildren(f"it has more next actions than {limit}")
        self._secrets_sent += encoder.secrets
        return iri

    @property
    def scratch(self) -> Path:
        """A folder for this attempt, removed afterwards."""
        return self._files.scratch

    def _write(self, chunk: Any) -> Receipt | None:
        self._cancellation.check()
        return self._output.write(encode_chunk(chunk, self._files, self._limits))

    def _encode_state(self, state: Any) -> str:
        return encode_state(state, self._files, self._limits)

    def _report_state(self, text: str) -> Receipt:
        """Flush the output before saving the state, as a resumed attempt will not resend it."""
        self._output.check_open()
        self._output.flush()
        self.state = json.loads(text)
        return self._reporter.send(Checkpoint(0, self._assign.token, text))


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


class _TaskCanceled(Canceled, asyncio.CancelledError):
    """A cancellation that both `except Canceled` and `except CancelledError` catch."""


class AsyncContext(BaseContext):
    """The context of an `async def` handler."""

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
