"""The blocking client, which performs the effects of plans in the caller's thread."""

import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

import httpx
from httpx_sse import EventSource

from actiond.client import reading, submitting, transfers
from actiond.client.documents import Submittable
from actiond.client.effects import Emit, Pause, Plan, Read, Send, T, advance, emitting
from actiond.client.endpoint import DEFAULT_PATIENCE, Endpoint
from actiond.client.following import BaseHandle, Event
from actiond.model.json.codec import Document


class Client:
    """A client of the service at `url`. It retries through outages of up to `patience` seconds."""

    def __init__(
        self, url: str, api_key: str | None = None, *, patience: float = DEFAULT_PATIENCE
    ) -> None:
        self._endpoint = Endpoint(url, api_key, patience)
        self._http = httpx.Client(**self._endpoint.http_options)
        self.url = self._endpoint.url

    def submit(self, action: Submittable, /, **properties: Any) -> "Handle":
        """Submit a document, or an action of a function or type. A `Path` in it is uploaded."""
        return Handle(self, self._run(submitting.submit(self._endpoint, action, properties)))

    def submit_form(self, action: Submittable, fields: Iterable[submitting.Field]) -> "Handle":
        """Submit `(dotted name, text or Path)` pairs, which the type's schema converts."""
        return Handle(self, self._run(submitting.submit(self._endpoint, action, {}, fields)))

    def submit_many(self, actions: Iterable[Mapping[str, Any]]) -> list["Handle"]:
        """Submit documents in batches of up to 1,000, each stored whole or not at all."""
        accepted = self._run(submitting.submit_many(self._endpoint, actions))
        return [Handle(self, action) for action in accepted]

    def get(self, action_id: str) -> "Handle":
        """Return the action with this `execution.id` or `@id`."""
        return Handle(self, self._run(reading.get(self._endpoint, action_id)))

    def actions(self, *, limit: int | None = None, **filters: str | None) -> Iterator["Handle"]:
        """Iterate over actions, newest first, filtered by `status`, `type`, `agent` or `parent`."""
        return self._drive(reading.actions(self._endpoint, filters, limit, partial(Handle, self)))

    def upload(self, path: transfers.Location) -> Document:
        """Store a file, and return its MediaObject."""
        return cast(Document, self._run(transfers.upload(self._endpoint, path)))

    def download(self, media: Mapping[str, Any] | str, to: transfers.Location = ".") -> Path:
        """Save a MediaObject as the file `to`, or as a new file in that folder."""
        return self._run(transfers.download(self._endpoint, media, to))

    def queues(self) -> list[Document]:
        return self._run(reading.queues(self._endpoint))

    def pause(self, queue: str) -> Document:
        return self._run(reading.set_queue_state(self._endpoint, queue, "pause"))

    def resume(self, queue: str) -> Document:
        return self._run(reading.set_queue_state(self._endpoint, queue, "resume"))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, plan: Plan[T]) -> T:
        (value,) = self._drive(emitting(plan))
        return cast(T, value)

    def _drive(self, plan: Plan[None]) -> Generator[Any, None, None]:
        result: Any = None
        body: Iterator[Any] = iter(())
        with closing(plan), ExitStack() as connection:
            while effect := advance(plan, result):
                result = None
                try:
                    match effect:
                        case Send():
                            connection.close()
                            result = self._http.send(effect.request, stream=True)
                            connection.callback(result.close)
                            if effect.reading == "whole" or result.status_code != 200:
                                result.read()
                            is_sse = effect.reading == "events"
                            body = EventSource(result).iter_sse() if is_sse else result.iter_bytes()
                        case Read():
                            result = next(body, None)
                        case Pause():
                            time.sleep(effect.seconds)
                        case Emit():
                            yield effect.value
                except httpx.RequestError as error:
                    result = error


class Handle(BaseHandle):
    """One action on the service."""

    def __init__(self, client: Client, action: Document) -> None:
        super().__init__(client._endpoint, action)
        self._client = client

    def events(self) -> Generator[Event, None, None]:
        """Yield each event once, up to the final status. A broken stream is resumed."""
        return self._client._drive(self._events())

    def result(self, timeout: float | None = None) -> Any:
        """Wait for the `result`. Raises `ActionFailed`, `ActionCanceled` or `TimeoutError`."""
        return self._client._run(self._result(timeout))

    def cancel(self, *, force: bool = False) -> Document:
        """Request a cancel, and return the action. `force` kills the handler, despite a veto."""
        return self._client._run(self._cancel(force))

    def retry(self, changes: Mapping[str, Any] | None = None, *, fresh: bool = False) -> "Handle":
        """Submit a copy of a failed or canceled action, which resumes from its saved state.

        `changes` are merged into its input. With `fresh`, the copy starts over.
        """
        return Handle(self._client, self._client._run(self._retry(changes, fresh)))
