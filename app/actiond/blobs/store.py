"""What every blob store does. Its methods block, and raise OSError when they fail."""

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
from actiond.model.jsontext import escaped
from actiond.model.limits import Limits
from actiond.sdk.running.runtime import Pause

CHUNK = 1024 * 1024
MARKER = "actiond-store.json"  # beside the files, it says which store records them
_PATIENCE_SECONDS = 300.0
_LONGEST_PAUSE = 5.0

T = TypeVar("T")

log = structlog.get_logger()


class BlobsUnavailable(OSError):
    """The store cannot be used from here. `strerror` is for clients, and the rest for operators."""

    def __init__(self, summary: str, cause: str) -> None:
        super().__init__(errno.EIO, summary)
        self._cause = cause

    def __str__(self) -> str:
        return f"{self.strerror}: {self._cause}"


class Outage(BlobsUnavailable):
    """The same request may succeed later."""


class BlobWriter(ABC):
    """One file on its way in. End it with `finish` or `discard`."""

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
    """A file that is not there is a FileNotFoundError. A store that is not there never is."""

    location: str

    @abstractmethod
    def prepare(self) -> None:
        """Make it ready for a broker to start on, or raise SetupError."""

    @abstractmethod
    def check_host(self) -> None:
        """Raise BlobsUnavailable if this host lacks what the store needs. It sends no request."""

    @abstractmethod
    def check_room(self, limits: Limits, coming: int) -> None:
        """Refuse bytes that there is no room for. It sends no request."""

    def create(self) -> BlobWriter:
        return self._writer(secrets.token_hex(16))

    def add(self, source: Path, name: str, encoding_format: str, pause: Pause = time.sleep) -> Blob:
        """It waits out an outage, as `copy_to` does."""
        return _through_outage(lambda: self._add(source, name, encoding_format), pause)

    def copy_to(self, blob_id: str, destination: Path, pause: Pause = time.sleep) -> None:
        """A copy and not a link, so that a handler cannot change the stored file."""
        _through_outage(lambda: self._copy_to(blob_id, destination), pause)

    def _add(self, source: Path, name: str, encoding_format: str) -> Blob:
        with source.open("rb") as file:
            writer = self.create()
            try:
                while chunk := file.read(CHUNK):
                    writer.write(chunk)
                return writer.finish(name, encoding_format)
            except BaseException:
                writer.discard()
                raise

    @abstractmethod
    def remove(self, blob_id: str) -> None:
        """A file that is already gone is no error."""

    @abstractmethod
    def written_before(self, moment: float, prefix: str) -> Iterator[str]:
        """The ids of files last written before then. `prefix` is two digits, or "" for all."""

    @abstractmethod
    def read_marker(self) -> bytes: ...

    @abstractmethod
    def write_marker(self, content: bytes) -> None:
        """Replace it whole, so that no reader sees a part."""

    @abstractmethod
    def _writer(self, blob_id: str) -> BlobWriter: ...

    @abstractmethod
    def _copy_to(self, blob_id: str, destination: Path) -> None: ...


def _through_outage(transfer: Callable[[], T], pause: Pause) -> T:
    """Repeats the whole transfer. obstore could wait this long itself, but not be stopped."""
    since = None
    while True:
        try:
            return transfer()
        except Outage as outage:
            if since is None:
                since = time.monotonic()
                log.warning("waiting for the files' store", reason=str(outage))
            waited = time.monotonic() - since
            if waited >= _PATIENCE_SECONDS:
                raise
        pause(min(0.1 + waited / 2, _LONGEST_PAUSE))


def key_of(blob_id: str) -> str:
    """Where a file is, below the store's root."""
    if not BLOB_ID.fullmatch(blob_id):
        raise FileNotFoundError(f"{blob_id!r} is not the id of a stored file")
    return f"{blob_id[:2]}/{blob_id}"
