"""Streams the files of a request to the blob store, in threads and in constant memory."""

import asyncio
import mimetypes
import re
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from actiond.blobs import BlobWriter
from actiond.gateway.http.request import RequestContext
from actiond.gateway.http.responses import storage_error
from actiond.gateway.submit.body import MAX_FIELDS, utf8_text
from actiond.model.action.files import Blob
from actiond.model.errors import RequestError

MULTIPART = b"multipart/form-data"

_MAX_NAME = 255
_MEDIA_TYPE = re.compile(r"[a-z0-9][\w!#$&^.+-]{0,126}/[a-z0-9][\w!#$&^.+-]{0,126}", re.ASCII)
_BYTES = "application/octet-stream"
_GENERIC_MEDIA_TYPES = (_BYTES, "application/x-www-form-urlencoded")  # curl's defaults
# Uploads have their own threads, so that waiting for S3 delays nothing else.
_THREADS = ThreadPoolExecutor(64, "upload")
_TEXT = re.compile(rb"$|text/plain|application/(ld\+)?json", re.IGNORECASE)
_WIDE_TEXT = re.compile(rb'charset="?(utf-(16|32))', re.IGNORECASE)
_ESCAPE = re.compile(rb"%(22|0D|0A)")  # Browsers and curl escape only these in a name.
# .NET sends a non-ASCII name as `filename*`, which python-multipart ignores.
_EXTENDED_FILE_NAME = re.compile(rb";\s*filename\*=utf-8'[^']*'([^;\s]+)", re.IGNORECASE)


class Part(NamedTuple):
    name: str
    file_name: str | None  # None for text, and empty for a file that has no name
    content_type: bytes


def is_multipart(context: RequestContext) -> bool:
    return context.headers.get(b"content-type", b"")[: len(MULTIPART)].lower() == MULTIPART


class Upload:
    """Reads the parts of one request. If reading fails, the stored files are removed."""

    def __init__(self, context: RequestContext) -> None:
        self.action = b""
        self.texts: dict[str, list[str]] = {}
        self.files: list[tuple[str, Blob]] = []  # (part name, file)
        self._context = context
        self._writer: BlobWriter | None = None
        self._file_bytes = self._text_bytes = self._parts = 0
        self._headers: list[tuple[bytearray, bytearray]] = []
        self._part: Part
        self._text = bytearray()
        self._complete = False
        self._step_lock = threading.Lock()

    async def read_file(self, name: str) -> None:
        """Store the whole body as one file."""
        self._context.check_size(self._context.declared_size, "the upload", "max_upload")
        async with self._discarded_on_error():
            declared = self._context.headers.get(b"content-type", b"")
            await self._in_thread(self._begin_part, Part("", name, declared))
            await self._copy_body(lambda chunk: self._on_data(chunk, 0, len(chunk)), overhead=0)
            await self._in_thread(self._finish_file, self._writer)

    async def read_parts(self) -> None:
        _, options = parse_options_header(self._context.headers[b"content-type"])
        if not options.get(b"boundary"):
            raise RequestError(
                400, "the multipart Content-Type has no boundary; let the client set it"
            )
        overhead = 2 * self._context.gateway.limits.max_action_size + 1024
        declared = self._context.declared_size
        self._context.check_size(declared - overhead, "the upload", "max_upload")
        async with self._discarded_on_error():
            await self._copy_body(self._parser(options[b"boundary"]).write, overhead)
            if not self._complete:
                raise RequestError(400, "the multipart body ends before its closing boundary")

    async def discard(self) -> None:
        if self._context.gateway.closing:  # The loop would end before a thread could finish.
            with self._step_lock:
                self._remove_files()
        else:
            await asyncio.shield(self._in_thread(self._remove_files))

    def _remove_files(self) -> None:
        if self._writer is not None:
            with suppress(OSError):
                self._writer.discard()
        with suppress(OSError):  # The broker removes unrecorded files later.
            for _, blob in self.files:
                self._context.gateway.blobs.remove(blob.id)

    def _in_thread(self, step: Callable[..., object], *arguments: object) -> Awaitable[None]:
        def run() -> None:
            with self._step_lock:  # A cancelled request's last step may still be running.
                step(*arguments)

        return asyncio.get_running_loop().run_in_executor(_THREADS, run)

    @asynccontextmanager
    async def discarded_if_refused(self) -> AsyncIterator[None]:
        try:
            yield
        except RequestError as error:
            if error.status != 503:  # After a 503, the broker may have recorded the files.
                await self.discard()
            raise

    @asynccontextmanager
    async def _discarded_on_error(self) -> AsyncIterator[None]:
        try:
            yield
        except BaseException as error:
            await self.discard()
            if isinstance(error, OSError):
                raise storage_error("the upload cannot be stored", error) from None
            if isinstance(error, asyncio.CancelledError) and self._context.gateway.closing:
                raise RequestError(503, "the gateway is stopping; send the upload again") from None
            if isinstance(error, FormParserError):
                raise RequestError(400, f"the multipart body is malformed: {error}") from None
            raise

    async def _copy_body(self, write: Callable[[bytes], object], overhead: int) -> None:
        gateway = self._context.gateway
        gateway.blobs.check_room(gateway.limits, self._context.declared_size)
        received = 0
        async for chunk in self._context.chunks():
            received += len(chunk)
            self._context.check_size(received - overhead, "the upload", "max_upload")
            gateway.blobs.check_room(gateway.limits, len(chunk))
            await self._in_thread(write, chunk)
            if self._text_bytes:  # Files go to the blob store, but text stays in memory.
                gateway.bodies.hold(self._context.receive, self._text_bytes, self._text_bytes)

    def _parser(self, boundary: bytes) -> MultipartParser:
        headers = self._headers
        return MultipartParser(
            boundary,
            {
                "on_part_begin": headers.clear,
                "on_header_begin": lambda: headers.append((bytearray(), bytearray())),
                "on_header_field": lambda data, start, end: headers[-1][0].extend(data[start:end]),
                "on_header_value": lambda data, start, end: headers[-1][1].extend(data[start:end]),
                "on_headers_finished": self._on_headers,
                "on_part_data": self._on_data,
                "on_part_end": self._on_part_end,
                "on_end": self._on_end,
            },
        )

    def _on_headers(self) -> None:
        self._parts += 1
        if self._parts > MAX_FIELDS:
            raise RequestError(413, f"the multipart body is over the limit of {MAX_FIELDS} parts")
        headers = {bytes(name).lower(): bytes(value) for name, value in self._headers}
        self._begin_part(parse_part(headers, self._parts))

    def _begin_part(self, part: Part) -> None:
        self._part = part
        if part.file_name is not None:
            self._writer = self._context.gateway.blobs.create()

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        if self._writer is None:
            self._text_bytes += end - start
            self._context.check_size(self._text_bytes, "the action", "max_action_size")
            self._text += data[start:end]
        else:
            self._file_bytes += end - start
            self._context.check_size(self._file_bytes, "the upload", "max_upload")
            self._writer.write(data[start:end])

    def _on_part_end(self) -> None:
        text, self._text = bytes(self._text), bytearray()
        if self._writer is None and self._part.name == "action":
            if self.action:
                raise RequestError(400, "two parts are named `action`; send one")
            self.action = text
        elif self._writer is None:
            value = utf8_text(text, f"the part {self._part.name!r}, which has no filename,")
            self.texts.setdefault(self._part.name, []).append(value)
        elif self._part.file_name or self._writer.size:
            self._finish_file(self._writer)
        else:  # A browser sends an empty file input as a part with no file name and no bytes.
            self._writer.discard()
        self._writer = None

    def _on_end(self) -> None:
        self._complete = True

    def _finish_file(self, writer: BlobWriter) -> None:
        name = re.split(r"[/\\]", self._part.file_name or "")[-1][-_MAX_NAME:]
        name = name if name.strip(". ") else "upload"
        blob = writer.finish(name, _media_type(self._part.content_type, name))
        self.files.append((self._part.name, blob))


def _media_type(content_type: bytes, name: str) -> str:
    declared = content_type.decode("latin-1").partition(";")[0].strip().lower()
    if _MEDIA_TYPE.fullmatch(declared) and declared not in _GENERIC_MEDIA_TYPES:
        return declared
    guessed, compression = mimetypes.guess_type(f"/{name}")
    return guessed if guessed and not compression else _BYTES


def parse_part(headers: dict[bytes, bytes], number: int) -> Part:
    disposition = headers.get(b"content-disposition", b"")
    _, options = parse_options_header(disposition)
    if not options.get(b"name"):
        raise RequestError(400, f"part {number} has no name in its Content-Disposition")
    name = utf8_text(_unescaped(options[b"name"]), f"the name of part {number}")
    coding = headers.get(b"content-transfer-encoding", b"").strip().lower()
    if coding in (b"base64", b"quoted-printable"):
        detail = f"the part {name!r} has Content-Transfer-Encoding: {coding.decode()}"
        raise RequestError(415, f"{detail}; send its bytes as they are")

    content_type = headers.get(b"content-type", b"")
    if name == "action":
        return Part(name, None, content_type)
    if extended := _EXTENDED_FILE_NAME.search(disposition):
        file_name = unquote_to_bytes(extended[1])
    elif b"filename" in options or not _TEXT.match(content_type):
        file_name = _unescaped(options.get(b"filename", b""))
    elif wide := _WIDE_TEXT.search(content_type):
        raise RequestError(415, f"the part {name!r} is {wide[1].decode()} text; send it as UTF-8")
    else:
        return Part(name, None, content_type)
    return Part(name, file_name.decode(errors="replace"), content_type)


def _unescaped(name: bytes) -> bytes:
    return _ESCAPE.sub(lambda escape: unquote_to_bytes(escape[0]), name)
