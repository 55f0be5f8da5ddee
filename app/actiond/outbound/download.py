"""Copies a remote file to disk, under the upload limit."""

import asyncio
import os
import threading
from contextlib import aclosing
from functools import cache
from pathlib import Path

from actiond.model.errors import RequestError
from actiond.model.hosts import shown
from actiond.model.limits import Limits

_TIMEOUT_SECONDS = 3600.0


async def download(url: str, path: Path, limits: Limits) -> str | None:
    """Save the URL to `path`, and return any stated media type. Raises as `Outbound` does."""
    future = asyncio.run_coroutine_threadsafe(_copy(url, path, limits), _download_loop(os.getpid()))
    return await asyncio.wrap_future(future)


@cache
def _download_loop(_process: int) -> asyncio.AbstractEventLoop:
    """Return this process's event loop for downloads.

    The handlers' loop must not block on disk writes. A DNS look-up there could also deadlock, as it
    needs one of that loop's threads, and all of them may be waiting in `ctx.fetch`.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="downloads", daemon=True).start()
    return loop


async def _copy(url: str, path: Path, limits: Limits) -> str | None:
    from actiond.outbound import client  # A worker that downloads nothing never loads httpx.

    limit = limits.describe("max_upload")
    too_large = RequestError(413, f"the file at {shown(url)} has more bytes than {limit}")
    async with (
        aclosing(client.Outbound(limits.allow_host)) as outbound,
        outbound.request("GET", url, seconds=_TIMEOUT_SECONDS) as response,
    ):
        if client.is_retryable(response):
            raise ConnectionError(client.answered(response))
        if not response.is_success:
            raise RequestError(422, client.answered(response))
        if not client.is_readable(response):
            raise RequestError(
                422, f"{shown(url)} has a Content-Encoding other than gzip or deflate"
            )
        if int(response.headers.get("Content-Length", 0)) > limits.max_upload:
            raise too_large
        with path.open("wb") as file:
            async for chunk in response.aiter_bytes():
                if file.tell() + len(chunk) > limits.max_upload:
                    raise too_large
                file.write(chunk)
        stated: str = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return None if stated in ("", "application/octet-stream") else stated
