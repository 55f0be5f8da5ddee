"""The base class and the errors of the delivery workers."""

import asyncio
from typing import Any

import httpx

from actiond.delivery.settings import inherited_settings
from actiond.model.errors import RequestError
from actiond.model.json.codec import Document
from actiond.model.templates.built_in import DELIVERY_POLICY
from actiond.outbound.client import Outbound, read_body_start
from actiond.sdk.errors import Abort
from actiond.sdk.worker import AsyncWorker

_DOWN = (502, 503, 504)  # A proxy answers with these when its host is down.
_PAUSE_SECONDS = 0.25


class NotAccepted(Exception):
    """The host is up, but did not take this request."""


def retryable_error(response: httpx.Response, reason: str) -> Exception:
    return ConnectionError(reason) if response.status_code in _DOWN else NotAccepted(reason)


class DeliveryWorker(AsyncWorker):
    concurrency = DELIVERY_POLICY.concurrency  # The broker holds the rest of the policy.

    async def setup(self) -> None:
        self.settings = inherited_settings()
        self.outbound = Outbound(self.settings.allow_host)

    async def send(self, method: str, url: str, **options: Any) -> tuple[httpx.Response, bytes]:
        """Return the response and the start of its body. Abort if a retry cannot help."""
        try:
            async with self.outbound.request(method, url, **options) as response:
                return response, await read_body_start(response)
        except RequestError as refusal:
            raise Abort(refusal.detail) from None

    async def on_failed(self, error: BaseException, action: Document) -> None:
        # Holding the slot slows the retries to a dead host, which would otherwise use a whole core.
        if isinstance(error, ConnectionError):
            await asyncio.sleep(_PAUSE_SECONDS)

    async def handle_exit(self, error: BaseException | None) -> None:
        await self.outbound.aclose()
