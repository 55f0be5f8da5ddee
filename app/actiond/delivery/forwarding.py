"""Sends a next action to the service that its `target` names."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from actiond.delivery.base import DeliveryWorker, retryable_error
from actiond.model.action.forwarding import RemoteTarget, as_text, remote_target
from actiond.model.hosts import host_and_port, shown
from actiond.model.json.codec import Document, dumps
from actiond.model.json.ld import OWNED, as_list, bare
from actiond.model.routing.target import FORM
from actiond.model.templates.built_in import FORWARD_QUEUE
from actiond.model.text import clipped
from actiond.outbound.client import answered, is_retryable
from actiond.sdk.context import AsyncContext
from actiond.sdk.errors import Abort
from actiond.telemetry.tracing import trace_headers

_TIMEOUT_SECONDS = 45.0


class Forward(DeliveryWorker):
    template = {"@type": FORWARD_QUEUE}

    async def handle_action(self, action: Document, ctx: AsyncContext) -> Document:
        # Properties that this service added are left out, so every attempt sends the same content.
        local = {*OWNED, "dispatch", "startTime"}.difference(ctx._client_times)
        sent = {name: value for name, value in action.items() if name not in local}
        target = remote_target(sent)
        assert target, "the broker queues no other action here"
        sent.pop("target", None)
        api_key = self.settings.key_for(host_and_port(target.url) or "")
        headers = trace_headers() | {
            "Accept": "application/json",
            "Prefer": "wait=0",
            "Idempotency-Key": quote(sent["@id"], safe=":/", errors="surrogatepass"),
        }
        if content := _body(target, sent):
            headers["Content-Type"] = target.encoding_type
        response, answer = await self.send(
            target.method,
            target.url,
            seconds=_TIMEOUT_SECONDS,
            headers=headers,
            content=content,
            api_key=api_key,
        )
        if not response.is_success:
            reason = answered(response) + _detail(answer, api_key)
            raise retryable_error(response, reason) if is_retryable(response) else Abort(reason)
        return {**action, "result": _receipt(response)}


def _body(target: RemoteTarget, action: Document) -> bytes | None:
    if target.method == "GET":
        return None
    if target.encoding_type != FORM:
        return dumps(action).encode()
    fields = [
        field for name in action if name != "@context" for field in _fields(name, action[name])
    ]
    return urlencode(fields, errors="surrogatepass").encode()


def _fields(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield the form fields for a value, with dotted names for nested properties."""
    if isinstance(value, dict) and isinstance(bare(value), dict):
        for inner, item in value.items():
            yield from _fields(f"{name}.{inner}", item)
    else:
        yield from ((name, as_text(item)) for item in as_list(value))


def _detail(answer: bytes, api_key: str | None) -> str:
    """Return the reason in a problem document, with the API key masked."""
    try:
        detail = str(json.loads(answer)["detail"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return ": " + clipped(detail.replace(api_key, "…") if api_key else detail, 1000)


def _receipt(response: httpx.Response) -> Document:
    """Return the status and location. The body is left out, as it may hold an access token."""
    receipt: Document = {"status": response.status_code}
    if location := response.headers.get("Location"):
        with contextlib.suppress(httpx.InvalidURL, ValueError):
            receipt["url"] = shown(str(response.url.join(location)))
    return receipt
