"""Copies a remote file to disk, under the upload limit."""

from contextlib import aclosing
from pathlib import Path

from actiond.model.hosts import shown
from actiond.model.limits import Limits
from actiond.model.problems import Refused

_SECONDS = 3600.0


async def download(url: str, path: Path, limits: Limits) -> str | None:
    """Returns the media type, if the answer states one. Raises as `Outbound` does."""
    from actiond.outbound import client  # a worker that never calls out never loads httpx

    limit = limits.describe("max_upload")
    too_large = Refused(413, f"the file at {shown(url)} has more bytes than {limit}")
    async with (
        aclosing(client.Outbound(limits.allow_host)) as outbound,
        outbound.request("GET", url, seconds=_SECONDS) as response,
    ):
        if client.may_pass(response):
            raise ConnectionError(client.answered(response))
        if not response.is_success:
            raise Refused(422, client.answered(response))
        if not client.is_readable(response):
            raise Refused(422, f"{shown(url)} has a Content-Encoding other than gzip or deflate")
        if int(response.headers.get("Content-Length", 0)) > limits.max_upload:
            raise too_large
        with path.open("wb") as file:
            async for chunk in response.aiter_bytes():
                if file.tell() + len(chunk) > limits.max_upload:
                    raise too_large
                file.write(chunk)
        stated: str = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return None if stated in ("", "application/octet-stream") else stated
