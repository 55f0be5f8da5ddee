"""Uploading and downloading files."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any

from fastapi import Path, Query, Response
from starlette.responses import FileResponse
from starlette.types import Message, Receive, Scope, Send

from actiond.blobs import BlobBucket, BlobFolder, BlobsUnavailable
from actiond.blobs.bucket import BucketReader
from actiond.gateway.http.responses import linked_data, problem
from actiond.gateway.routes.common import (
    BINARY,
    MULTIPART_FORM,
    TAKES_TOKEN,
    Current,
    json_of,
    new_router,
    ref,
)
from actiond.gateway.submit.multipart import Upload, is_multipart, storage_refusal
from actiond.model.action.files import BLOB_ID, BLOB_PATH
from actiond.model.errors import FieldError, Invalid, RequestError
from actiond.model.jsontext import dumps, unescaped
from actiond.wire import calls

router = new_router("files")

_BYTES = {"application/octet-stream": {"schema": BINARY}}
_ANY_FILE = _BYTES | {"*/*": {"schema": BINARY}}  # it is served with its own media type
_ONE_FILE = {"type": "object", "properties": {"file": BINARY}, "required": ["file"]}
_UPLOAD = {"required": True, "content": {MULTIPART_FORM: {"schema": _ONE_FILE}, **_BYTES}}
_FIT_FOR_A_HEADER = re.compile(r"[ -~]+")


@router.post(
    "/blobs",
    status_code=201,
    responses={201: json_of("The file is stored.", ref("MediaObject"), linked=True)},
    openapi_extra={"requestBody": _UPLOAD},
)
async def upload_file(
    exchange: Current,
    name: Annotated[str, Query(description="The name of a file sent as the whole body.")] = "",
) -> Response:
    """Store one file, for later actions to name by its `contentUrl`."""
    upload = Upload(exchange)
    await (upload.read_parts() if is_multipart(exchange) else upload.read_file(name))
    async with upload.discarded_if_refused():
        if len(upload.files) != 1:
            count = len(upload.files)
            raise Invalid(FieldError("", f"send one part with a filename; this body has {count}"))
        blob = upload.files[0][1]
        await exchange.ask(calls.AddBlob(blob), calls.Done)
    response = linked_data(exchange, dumps(blob.media_object()), 201)
    response.headers["location"] = BLOB_PATH + blob.id
    return response


@router.head("/blobs/{id}", include_in_schema=False, openapi_extra=TAKES_TOKEN)
@router.get(
    "/blobs/{id}",
    responses={
        200: {"description": "The file.", "content": _ANY_FILE},
        206: {"description": "The bytes that `Range` asked for.", "content": _ANY_FILE},
        304: {"description": "`If-None-Match` has its ETag."},
    },
    openapi_extra=TAKES_TOKEN,
)
async def download_file(exchange: Current, blob_id: Annotated[str, Path(alias="id")]) -> Response:
    """A stored file. `{id}` is the end of its `contentUrl`."""
    missing = RequestError(404, f"there is no file at {BLOB_PATH}{blob_id}")
    if not BLOB_ID.fullmatch(blob_id):
        raise missing
    blob = (
        await exchange.ask(calls.GetBlob(blob_id, exchange.caller.action), calls.FoundBlob)
    ).blob
    headers = {
        "etag": f'"{blob.sha256}"',
        "cache-control": "private, no-cache",
        "referrer-policy": "no-referrer",  # its URL may hold a token
        "x-content-type-options": "nosniff",
        "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; "
        "img-src 'self' data:; media-src 'self'",
    }
    cached = exchange.header(b"if-none-match") or ""
    if cached == "*" or headers["etag"] in cached:
        return Response(status_code=304, headers=headers)
    try:
        download = await _find(exchange.gateway.blobs, blob.id)
    except FileNotFoundError:
        raise missing from None
    except OSError as error:
        raise storage_refusal("the file cannot be read", error) from None
    media_type = unescaped(blob.encoding_format)
    if not _FIT_FOR_A_HEADER.fullmatch(media_type):  # a handler may have set any text
        media_type = "application/octet-stream"
    return download(
        headers=headers,
        media_type=media_type,
        filename=unescaped(blob.name).encode(errors="replace").decode(),
        content_disposition_type="inline",
    )


async def _find(blobs: BlobFolder | BlobBucket, blob_id: str) -> Callable[..., Response]:
    if isinstance(blobs, BlobBucket):
        found = await blobs.stat(blob_id)
        return partial(_BucketDownload, blobs.reader(blob_id), stat_result=found)
    path = await asyncio.to_thread(blobs.path, blob_id)
    return partial(_Download, path, stat_result=await asyncio.to_thread(path.stat))


class _Download(FileResponse):
    """Answers a bad `Range` with a problem, where Starlette sends plain text."""

    chunk_size = 256 * 1024

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unless_refusal(message: Message) -> None:
            if message.get("status") in (400, 416):
                detail = f"the Range is malformed, or outside the file's {size} bytes"
                raise RequestError(message["status"], detail)
            await send(message)

        size = self.headers["content-length"]
        try:
            await super().__call__(scope, receive, send_unless_refusal)
        except RequestError as refusal:
            response = problem(refusal)
            response.headers["content-range"] = f"bytes */{size}"
            await response(scope, receive, send)


class _BucketDownload(_Download):
    """Gives Starlette an object in place of a file, so that both stores answer ranges alike."""

    def __init__(self, reader: BucketReader, **options: Any) -> None:
        super().__init__("", **options)
        self._reader = reader

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Holds the headers until there are bytes, so that a failed first read is a 503."""
        held: list[Message] = []

        async def send_with_body(message: Message) -> None:
            held.append(message)
            while message["type"] == "http.response.body" and held:
                await send(held.pop(0))

        try:
            await super().__call__(scope, receive, send_with_body)
        except BlobsUnavailable as error:
            refusal = storage_refusal("the file cannot be read", error)
            if not held:
                raise  # which cuts the connection short of its Content-Length
            await problem(refusal)(scope, receive, send)

    @asynccontextmanager
    async def _open_file(self) -> AsyncIterator[tuple[Any, os.stat_result]]:
        assert self.stat_result
        yield self._reader, self.stat_result
