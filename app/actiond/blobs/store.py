"""The interface of a blob store. Its methods block, and raise OSError when they fail."""

import errno
import hashlib
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import structlog

from actiond.model.action.files import BLOB_ID, Blob
from actiond.model.json.codec import escaped
from actiond.model.limits import Limits
from actiond.sdk.running.runtime import Pause

CHUNK_SIZE = 1024 * 1024
MARKER = "actiond-store.json"  # This file names the store that owns the blobs beside it.
_OUTAGE_TIMEOUT_SECONDS = 300.0
_MAX_PAUSE_SECONDS = 5.0

T = TypeVar("T")

log = structlog.get_logger()


class BlobsUnavailable(OSError):
    """The blob store is unusable. Clients are shown `strerror`, and operators the full text."""

    def __init__(self, summary: str, cause: str) -> None:
        super().__init__(errno.EIO, summary)
        self._cause = cause

    def __str__(self) -> str:
        return f"{self.strerror}: {self._cause}"


class Outage(BlobsUnavailable):
    """A temporary failure: the same request may succeed later."""


class BlobWriter(ABC):
    """Writes one new file. End it with `finish` or `discard`."""

    def __init__(self, blob_id: str) -> None:
        self._id = blob_id
        self._hash = hashlib.sha256()
        self.size = 0

    def write(self, chunk: bytes) -> None:
        self._append(chunk)
        self._hash.update(chunk)
        self.size += len(chunk)

    def finish(self, name: str, encoding_format: str) -> Blob:
        self._make_durable()
        digest = self._hash.hexdigest()
        return Blob(self._id, escaped(name), escaped(encoding_format), self.size, digest)

    @abstractmethod
    def discard(self) -> None: ...

    @abstractmethod
    def _append(self, chunk: bytes) -> None: ...

    @abstractmethod
    def _make_durable(self) -> None: ...


class BlobStore(ABC):
    """A missing file raises FileNotFoundError. A missing store never does."""

    location: str

    @abstractmethod
    def prepare(self) -> None:
        """Make the blob store ready for a broker to start, or raise SetupError."""

    @abstractmethod
    def check_host(self) -> None:
        """Raise BlobsUnavailable if this host lacks what the store needs. Send no request."""

    @abstractmethod
    def check_room(self, limits: Limits, coming: int) -> None:
        """Raise RequestError if `coming` more bytes would not fit. Send no request."""

    def create(self) -> BlobWriter:
        return self._writer(secrets.token_hex(16))

    def add(self, source: Path, name: str, encoding_format: str, pause: Pause = time.sleep) -> Blob:
        """Store a copy of a file, retrying through an outage."""
        return _retry_during_outage(lambda: self._add(source, name, encoding_format), pause)

    def copy_to(self, blob_id: str, destination: Path, pause: Pause = time.sleep) -> None:
        """Copy a file out, retrying through an outage. A link would let a handler change it."""
        _retry_during_outage(lambda: self._copy_to(blob_id, destination), pause)

    def _add(self, source: Path, name: str, encoding_format: str) -> Blob:
        with source.open("rb") as file:
            writer = self.create()
            try:
                while chunk := file.read(CHUNK_SIZE):
                    writer.write(chunk)
                return writer.finish(name, encoding_format)
            except BaseException:
                writer.discard()
                raise

    @abstractmethod
    def remove(self, blob_id: str) -> None:
        """Delete a file, if it exists."""

    @abstractmethod
    def written_before(self, moment: float, prefix: str) -> Iterator[str]:
        """Yield the ids of files older than `moment`. `prefix` is two digits, or "" for all."""

    @abstractmethod
    def read_marker(self) -> bytes: ...

    @abstractmethod
    def write_marker(self, content: bytes) -> None:
        """Replace the marker atomically."""

    @abstractmethod
    def _writer(self, blob_id: str) -> BlobWriter: ...

    @abstractmethod
    def _copy_to(self, blob_id: str, destination: Path) -> None: ...


def _retry_during_outage(transfer: Callable[[], T], pause: Pause) -> T:
    """Retry the whole transfer during an outage. obstore's own retries cannot be canceled."""
    since = None
    while True:
        try:
            return transfer()
        except Outage as outage:
            if since is None:
                since = time.monotonic()
                log.warning("waiting for the files' store", reason=str(outage))
            waited = time.monotonic() - since
            if waited >= _OUTAGE_TIMEOUT_SECONDS:
                raise
        pause(min(0.1 + waited / 2, _MAX_PAUSE_SECONDS))


def object_key_of(blob_id: str) -> str:
    """Return a file's path relative to the blob store's root."""
    if not BLOB_ID.fullmatch(blob_id):
        raise FileNotFoundError(f"{blob_id!r} is not the id of a stored file")
    return f"{blob_id[:2]}/{blob_id}"
