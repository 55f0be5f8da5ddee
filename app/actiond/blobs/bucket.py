"""Files in an S3 bucket, through obstore, which is loaded when the bucket is first used."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from actiond.blobs.bucket_writer import MAX_SIZE, PART_SIZE, BucketWriter
from actiond.blobs.store import (
    CHUNK,
    MARKER,
    BlobStore,
    BlobsUnavailable,
    BlobWriter,
    Outage,
    key_of,
)
from actiond.model.action.files import BLOB_ID
from actiond.model.errors import RequestError, SetupError
from actiond.model.limits import Limits

if TYPE_CHECKING:
    from obstore import BytesStream
    from obstore.store import S3Store

_LOCATION = re.compile(r"s3://([\w.-]+)(?:/([^?#]*))?", re.ASCII | re.IGNORECASE)
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
# obstore has the status in its text alone. These say that the request itself is wrong.
_REFUSAL = re.compile(r"status code: (?!408|429)[34]\d\d|Received redirect")


class BlobBucket(BlobStore):
    def __init__(self, location: str) -> None:
        if not (parts := _LOCATION.fullmatch(location)):
            # It is not quoted, as it may hold a password.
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
        """obstore counts the time that a request's body takes to send as silence."""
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
                "timeout": "1day",  # it covers the whole body, which goes at the client's pace
            },
            # obstore's own retries go on for three minutes, with a client waiting.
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
    def _asking(self, *, may_be_missing: bool = False, bulk: bool = False) -> Iterator["S3Store"]:
        """The client, with its errors turned into those of any blob store."""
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
            may_pass = isinstance(error, BaseError) and not is_refusal
            kind = Outage if may_pass else BlobsUnavailable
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
        return BucketWriter(blob_id, partial(self._put, key_of(blob_id)))

    def _put(self, key: str, content: bytes | Iterable[bytes]) -> None:
        in_parts = not isinstance(content, bytes)
        with self._asking(bulk=not isinstance(content, bytes) or len(content) > CHUNK) as client:
            client.put(
                key, content, use_multipart=in_parts, chunk_size=PART_SIZE, max_concurrency=2
            )

    def _copy_to(self, blob_id: str, destination: Path) -> None:
        key = key_of(blob_id)
        with self._asking(may_be_missing=True) as client:
            chunks = client.get(key).stream(CHUNK)
            with destination.open("wb") as file:
                file.writelines(chunks)

    def remove(self, blob_id: str) -> None:
        key = key_of(blob_id)
        with suppress(FileNotFoundError), self._asking(may_be_missing=True) as client:
            client.delete(key)

    def written_before(self, moment: float, prefix: str) -> Iterator[str]:
        with self._asking() as client:
            for page in client.list(prefix or None):
                for found in page:
                    name = found["path"].rpartition("/")[2]
                    is_ours = BLOB_ID.fullmatch(name) and found["path"] == key_of(name)
                    if is_ours and found["last_modified"].timestamp() < moment:
                        yield name

    def read_marker(self) -> bytes:
        with self._asking(may_be_missing=True) as client:
            return bytes(client.get(MARKER).bytes())

    def write_marker(self, content: bytes) -> None:
        self._put(MARKER, content)

    async def stat(self, blob_id: str) -> os.stat_result:
        """Its size and the time it was written, as a file would give them."""
        key = key_of(blob_id)
        with self._asking(may_be_missing=True) as client:
            found = await client.head_async(key)
        written = int(found["last_modified"].timestamp())
        return os.stat_result((0, 0, 0, 0, 0, 0, found["size"], written, written, written))

    def reader(self, blob_id: str) -> "BucketReader":
        return BucketReader(self, key_of(blob_id))


class BucketReader:
    """An object, read like an asynchronous file. Each `seek` leads to one request."""

    def __init__(self, bucket: BlobBucket, key: str) -> None:
        self._bucket = bucket
        self._key = key
        self._offset = 0
        self._chunks: BytesStream | None = None
        self._held = bytearray()

    async def seek(self, offset: int) -> None:
        self._offset, self._chunks, self._held = offset, None, bytearray()

    async def read(self, size: int) -> bytes:
        """Fewer bytes than `size` only at the end."""
        with self._bucket._asking() as client:
            if self._chunks is None:
                found = await client.get_async(
                    # S3 refuses any range of an empty object.
                    self._key,
                    options={"range": {"offset": self._offset}} if self._offset else {},
                )
                self._chunks = found.stream(size)
            while len(self._held) < size and (chunk := await anext(self._chunks, None)):
                self._held += chunk
        wanted = bytes(self._held[:size])
        del self._held[:size]
        return wanted
