"""Submits: the path that every action takes, so it is plain ASGI and makes no task or timer."""

from collections.abc import Awaitable
from typing import Any
from urllib.parse import parse_qs

from starlette.responses import Response

from actiond.gateway.http.request import EVENT_STREAM, JSON, JSON_LD, RequestContext
from actiond.gateway.http.responses import action_answer, batch_answer, location_of
from actiond.gateway.sse.streams import (
    EventStream,
    check_room_for_stream,
    counted_as_stream,
    resume_submit,
)
from actiond.gateway.submit.body import batch_too_long, form_fields, json_document
from actiond.gateway.submit.multipart import Upload, is_multipart
from actiond.model.action.ids import new_id
from actiond.model.action.submission import Submission
from actiond.model.admission.admit import admit, cancel_object, faults_at
from actiond.model.errors import FieldError, Invalid, RequestError
from actiond.model.jsontext import Document, parse_body
from actiond.model.routing.entry_point import EntryPoint
from actiond.model.routing.url_template import Value
from actiond.telemetry import tracing
from actiond.wire import calls

GET_WAIT_SECONDS = 30.0

Admitted = Submission | calls.CancelOrSubmit


class Submitter:
    """Handles one request to an EntryPoint, or with none, to `POST /actions`."""

    __slots__ = ("_entry_point", "_exchange", "_files", "_texts", "_variables")

    def __init__(
        self,
        exchange: RequestContext,
        entry_point: EntryPoint | None = None,
        variables: dict[str, Value] | None = None,
    ) -> None:
        self._exchange = exchange
        self._entry_point = entry_point
        self._variables = variables
        self._texts: dict[str, list[str]] | None = None
        self._files: dict[str, list[Document]] | None = None

    def respond(self) -> Awaitable[Response]:
        parent = tracing.trace_in(self._exchange.headers)
        return self._respond_in_span(parent) if tracing.tracer or parent else self._respond()

    async def _respond_in_span(self, parent: tracing.Trace | None) -> Response:
        route = str(self._entry_point or "POST /actions")
        with tracing.span("submit", "SERVER", parent, route=route):
            return await self._respond()

    def _respond(self) -> Awaitable[Response]:
        if self._exchange.accepted == EVENT_STREAM:
            return self._submit_for_stream()
        return self._submit(streamed=False)

    async def _submit_for_stream(self) -> Response:
        exchange = self._exchange
        check_room_for_stream(exchange.gateway)
        with counted_as_stream(exchange.gateway):  # once it is stored, it is too late to refuse
            if last_event_id := exchange.header(b"last-event-id"):
                return await resume_submit(exchange, last_event_id)
            return await self._submit(streamed=True)

    async def _submit(self, *, streamed: bool) -> Response:
        exchange, entry_point = self._exchange, self._entry_point
        if is_multipart(exchange):
            view = await self._submit_parts()
        else:
            document = self._read(await exchange.body(may_be_batch=entry_point is None))
            if entry_point is None and isinstance(document, list):
                if streamed:
                    raise RequestError(
                        406, "a batch has no one stream: follow /events or each action"
                    )
                return await batch_answer(exchange, await self._submit_batch(document))
            call = _call_for([self._admit(document, new_id())])
            view = (await exchange.ask(call, calls.Actions)).actions[0]

        if streamed:
            return EventStream(exchange, calls.Filter(action=view.id), None, location_of(view))
        if entry_point is None:
            return await action_answer(exchange, view, exchange.wait_seconds())
        wait = exchange.wait_seconds(GET_WAIT_SECONDS if entry_point.method == "GET" else 0.0)
        media_type = JSON_LD if entry_point.content_type == JSON_LD else JSON
        return await action_answer(exchange, view, wait, media_type)

    def _read(self, body: bytes) -> Any:
        takes_form = self._entry_point is not None and self._entry_point.takes_form
        if takes_form and b"json" not in self._exchange.headers.get(b"content-type", b""):
            self._texts = form_fields(body)
            return {}
        return json_document(body, self._exchange.gateway.limits, self._entry_point)

    async def _submit_parts(self) -> calls.ActionView:
        upload = Upload(self._exchange)
        await upload.read_parts()
        self._texts, self._files = upload.texts, {}
        for name, blob in upload.files:
            self._files.setdefault(name, []).append(blob.media_object())
        action_id = new_id()
        async with upload.discarded_if_refused():
            try:
                document = parse_body(upload.action, self._exchange.gateway.limits)
            except RequestError as refusal:
                raise RequestError(
                    refusal.status, f"in the part `action`, {refusal.detail}"
                ) from None
            call = _call_for([self._admit(document, action_id)])
            call.uploads = tuple(blob for _, blob in upload.files)
            view = (await self._exchange.ask(call, calls.Actions)).actions[0]
        if view.id != action_id:  # a duplicate or a cancel, so nothing refers to the files
            await upload.discard()
        return view

    async def _submit_batch(self, documents: list[Any]) -> list[calls.ActionView]:
        limits = self._exchange.gateway.limits
        if len(documents) > limits.max_batch:
            raise batch_too_long(limits)
        admitted: list[Admitted] = []
        faults: list[FieldError] = []
        for index, document in enumerate(documents):
            try:
                admitted.append(self._admit(document, new_id(), index))
            except RequestError as refusal:
                if refusal.status == 413:
                    raise RequestError(413, f"/{index}: {refusal.detail}") from None
                faults += faults_at(index, refusal)
        if faults:
            raise Invalid(*faults)
        if not admitted:
            return []
        call = _call_for(admitted)
        call.batch = True
        return (await self._exchange.ask(call, calls.Actions)).actions

    def _admit(self, document: Any, action_id: str, index: int | None = None) -> Admitted:
        if not isinstance(document, dict):
            hint = "; send a batch to POST /actions" if isinstance(document, list) else ""
            raise Invalid(
                FieldError("", f"an action is a JSON object{hint if index is None else ''}")
            )
        if self._entry_point is not None:
            return self._submission(document, action_id, index)
        target = cancel_object(self._with_form(document))
        if target is None:
            return self._submission(document, action_id, index)
        try:
            submission = self._submission(document, action_id, index)
        except RequestError as refusal:
            problem = calls.Problem(refusal.status, refusal.detail, tuple(refusal.faults))
            return calls.CancelOrSubmit(target, None, problem)
        return calls.CancelOrSubmit(target, submission)

    def _submission(self, document: Document, action_id: str, index: int | None) -> Submission:
        gateway, entry_point = self._exchange.gateway, self._entry_point
        key = self._exchange.header(b"idempotency-key")
        if key is not None and index is not None:
            key = f"{key}\n{index}"  # no header holds a line break, so this is nobody else's key
        query = self._exchange.query
        return admit(
            document,
            entry_point.action_type
            if entry_point is not None
            else gateway.catalog.type_for(self._with_form(document)),
            action_id=action_id,
            limits=gateway.limits,
            entry_point=entry_point,
            variables=self._variables,
            texts=self._texts,
            files=self._files,
            idempotency_key=key,
            unread_query=self._unread_query(query) if query else (),
        )

    def _unread_query(self, query: bytes) -> list[str]:
        entry_point = self._entry_point
        read = entry_point.query_names_read(self._variables or {}) if entry_point else ()
        given = parse_qs(query.decode("latin-1"), keep_blank_values=True)
        return [name for name in given if name not in read]

    def _with_form(self, document: Document) -> Document:
        """The document with its form's values, enough to tell what kind of action it is."""
        if not self._texts and not self._files:
            return document
        parts: dict[str, Any] = {**(self._texts or {}), **(self._files or {})}
        return {name: values[0] for name, values in parts.items()} | document


def _call_for(admitted: list[Admitted]) -> calls.Submit:
    call = calls.Submit([], first_try=True, trace=tracing.current_trace.get())
    for index, each in enumerate(admitted):
        if isinstance(each, Submission):
            call.items.append(each)
        else:
            call.cancels = call.cancels or {}
            call.cancels[index] = each
    return call
