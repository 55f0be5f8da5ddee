"""Files in an S3 bucket, through obstore, which is loaded when the bucket is first used."""

import errno
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from queue import Full, Queue
from typing import TYPE_CHECKING

from actiond.blobs.store import (
    CHUNK_SIZE,
    MARKER,
    BlobStore,
    BlobsUnavailable,
    BlobWriter,
    Outage,
    object_key_of,
)
from actiond.model.action.files import BLOB_ID
from actiond.model.errors import RequestError, SetupError
from actiond.model.limits import Limits

if TYPE_CHECKING:
    from obstore import BytesStream
    from obstore.store import S3Store

PART_SIZE = 8 * 1024 * 1024
MAX_SIZE = 10_000 * PART_SIZE  # S3 allows 10,000 parts.

Put = Callable[[bytes | Iterable[bytes]], None]
_LOCATION = re.compile(r"s3://([\w.-]+)(?:/([^?#]*))?", re.ASCII | re.IGNORECASE)
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
# obstore gives the HTTP status only in its message. These statuses mean that a retry cannot help.
_REFUSAL = re.compile(r"status code: (?!408|429)[34]\d\d|Received redirect")


class BlobBucket(BlobStore):
    def __init__(self, location: str) -> None:
        if not (parts := _LOCATION.fullmatch(location)):
            # The message omits the location, which may contain a password.
            raise SetupError(
                "--blobs must be a folder or s3://bucket/prefix; "
                "the endpoint and credentials go in the AWS_* variables"
            )
        self.location = location.rstrip("/")
        self._bucket, self._prefix = parts[1], (parts[2] or "").strip("/")

    @cached_property
    def _client(self) -> "S3Store":
        return self._new_client(read_timeout="15s")

    @cached_property
    def _bulk_client(self) -> "S3Store":
        """A client for large uploads, as obstore counts sending time against the read timeout."""
        return self._new_client(read_timeout="120s")

    def _new_client(self, read_timeout: str) -> "S3Store":
        from obstore.store import S3Store

        endpoints = (os.environ.get(name, "").lower() for name in _ENDPOINT_VARIABLES)
        return S3Store(
            self._bucket,
            prefix=self._prefix or None,
            client_options={
                "allow_http": any(endpoint.startswith("http://") for endpoint in endpoints),
                "connect_timeout": "3s",
                "read_timeout": read_timeout,
                "timeout": "1day",  # This covers the whole body, which moves at the client's pace.
            },
            # obstore's default retries would keep a client waiting for three minutes.
            retry_config={
                "max_retries": 5,
                "retry_timeout": timedelta(seconds=3),
                "backoff": {
                    "init_backoff": timedelta(seconds=0.1),
                    "max_backoff": timedelta(seconds=1),
                    "base": 2,
                },
            },
        )

    @contextmanager
    def _using_client(
        self, *, may_be_missing: bool = False, bulk: bool = False
    ) -> Iterator["S3Store"]:
        """Yield the client, and translate its errors to those of `BlobStore`."""
        self.check_host()
        from obstore.exceptions import BaseError

        try:
            yield self._bulk_client if bulk else self._client
        except (BaseError, FileNotFoundError, ValueError) as error:
            cause = " ".join(str(error).partition("Debug source:")[0].split())
            is_missing = isinstance(error, FileNotFoundError) and "NoSuchBucket" not in cause
            if is_missing and may_be_missing:
                raise
            # S3 answers 400 RequestTimeout to a body that stalled, which is worth sending again.
            is_refusal = _REFUSAL.search(cause) and "<Code>RequestTimeout</Code>" not in cause
            is_retryable = isinstance(error, BaseError) and not is_refusal
            kind = Outage if is_retryable else BlobsUnavailable
            raise kind("S3 is unavailable", f"{self.location}: {cause}") from None

    def prepare(self) -> None:
        try:
            self.check_host()
        except BlobsUnavailable as error:
            raise SetupError(str(error)) from None
        try:
            next(self.written_before(0, "00"), None)
        except BlobsUnavailable as error:
            raise SetupError(f"{error}; check --blobs and the AWS_* variables") from None

    def check_host(self) -> None:
        if not find_spec("obstore"):
            raise BlobsUnavailable("the S3 driver is not installed", "pip install '.[s3]'")

    def check_room(self, limits: Limits, coming: int) -> None:
        if coming > MAX_SIZE:
            raise RequestError(413, f"the upload is over the limit of {MAX_SIZE} bytes for S3")

    def _writer(self, blob_id: str) -> BlobWriter:
        return BucketWriter(blob_id, partial(self._put, object_key_of(blob_id)))

    def _put(self, key: str, content: bytes | Iterable[bytes]) -> None:
        in_parts = not isinstance(content, bytes)
        with self._using_client(
            bulk=not isinstance(content, bytes) or len(content) > CHUNK_SIZE
        ) as client:
            client.put(
                key, content, use_multipart=in_parts, chunk_size=PART_SIZE, max_concurrency=2
            )

    def _copy_to(self, blob_id: str, destination: Path) -> None:
        key = object_key_of(blob_id)
        with self._using_client(may_be_missing=True) as client:
            chunks = client.get(key).stream(CHUNK_SIZE)
            with destination.open("wb") as file:
                file.writelines(chunks)

    def remove(self, blob_id: str) -> None:
        key = object_key_of(blob_id)
        with suppress(FileNotFoundError), self._using_client(may_be_missing=True) as client:
            client.delete(key)

    def written_before(self, moment: float, prefix: str) -> Iterator[str]:
        with self._using_client() as client:
            for page in client.list(prefix or None):
                for found in page:
                    name = found["path"].rpartition("/")[2]
                    is_ours = BLOB_ID.fullmatch(name) and found["path"] == object_key_of(name)
                    if is_ours and found["last_modified"].timestamp() < moment:
                        yield name

    def read_marker(self) -> bytes:
        with self._using_client(may_be_missing=True) as client:
            return bytes(client.get(MARKER).bytes())

    def write_marker(self, content: bytes) -> None:
        self._put(MARKER, content)

    async def stat(self, blob_id: str) -> os.stat_result:
        """Return the object's size and modification time, in the form of a file's `stat`."""
        key = object_key_of(blob_id)
        with self._using_client(may_be_missing=True) as client:
            found = await client.head_async(key)
        written = int(found["last_modified"].timestamp())
        return os.stat_result((0, 0, 0, 0, 0, 0, found["size"], written, written, written))

    def reader(self, blob_id: str) -> "BucketReader":
        return BucketReader(self, object_key_of(blob_id))


class BucketReader:
    """An object, read like an asynchronous file. Each `seek` leads to one request."""

    def __init__(self, bucket: BlobBucket, key: str) -> None:
        self._bucket = bucket
        self._key = key
        self._offset = 0
        self._chunks: BytesStream | None = None
        self._buffer = bytearray()

    async def seek(self, offset: int) -> None:
        self._offset, self._chunks, self._buffer = offset, None, bytearray()

    async def read(self, size: int) -> bytes:
        """Return `size` bytes, or fewer at the end of the object."""
        with self._bucket._using_client() as client:
            if self._chunks is None:
                found = await client.get_async(
                    # S3 refuses any range of an empty object.
                    self._key,
                    options={"range": {"offset": self._offset}} if self._offset else {},
                )
                self._chunks = found.stream(size)
            while len(self._buffer) < size and (chunk := await anext(self._chunks, None)):
                self._buffer += chunk
        wanted = bytes(self._buffer[:size])
        del self._buffer[:size]
        return wanted


class BucketWriter(BlobWriter):
    def __init__(self, blob_id: str, put: Put) -> None:
        super().__init__(blob_id)
        self._put = put
        self._buffer = bytearray()
        self._multipart: _Multipart | None = None

    def _append(self, chunk: bytes) -> None:
        if self.size + len(chunk) > MAX_SIZE:
            raise OSError(errno.EFBIG, f"a file in S3 can have at most {MAX_SIZE} bytes")
        if self._multipart:
            self._multipart.send(chunk)
            return
        self._buffer += chunk
        if len(self._buffer) > PART_SIZE:
            self._multipart = _Multipart(self._put)
            self._multipart.send(self._take_buffer())

    def _make_durable(self) -> None:
        if self._multipart:
            self._multipart.end(keep=True)
        else:
            self._put(self._take_buffer())

    def discard(self) -> None:
        self._buffer.clear()
        if self._multipart:
            with suppress(Exception):  # An aborted upload always ends with an exception.
                self._multipart.end(keep=False)

    def _take_buffer(self) -> bytes:
        buffer, self._buffer = self._buffer, bytearray()
        return bytes(buffer)


class _Multipart:
    """Feeds obstore's `put` on a thread, since its writer cannot abort an upload.

    `put` aborts when the iterator that it reads raises.
    """

    def __init__(self, put: Put) -> None:
        self._chunks: Queue[bytes | None] = Queue(1)
        self._keep = False
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=[put], name="s3", daemon=True)
        self._thread.start()

    def send(self, chunk: bytes | None) -> None:
        while self._thread.is_alive():
            with suppress(Full):
                return self._chunks.put(chunk, timeout=0.1)
        self._raise_if_failed()

    def end(self, *, keep: bool) -> None:
        self._keep = keep
        self.send(None)
        self._thread.join()
        self._raise_if_failed()

    def _raise_if_failed(self) -> None:
        if self._error:
            raise self._error

    def _run(self, put: Put) -> None:
        try:
            put(self._content())
        except BaseException as error:
            self._error = error

    def _content(self) -> Iterator[bytes]:
        yield from iter(self._chunks.get, None)
        if not self._keep:
            raise InterruptedError("the upload was discarded")
