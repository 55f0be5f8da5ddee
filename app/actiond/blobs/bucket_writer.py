"""One file on its way into a bucket: a single request if it is small, or else one for each part."""

import errno
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Full, Queue

from actiond.blobs.store import BlobWriter

PART_SIZE = 8 * 1024 * 1024
MAX_SIZE = 10_000 * PART_SIZE  # S3 takes no more parts

Put = Callable[[bytes | Iterable[bytes]], None]


class BucketWriter(BlobWriter):
    def __init__(self, blob_id: str, put: Put) -> None:
        super().__init__(blob_id)
        self._put = put
        self._held = bytearray()
        self._multipart: _Multipart | None = None

    def _append(self, chunk: bytes) -> None:
        if self.size + len(chunk) > MAX_SIZE:
            raise OSError(errno.EFBIG, f"a file in S3 can have at most {MAX_SIZE} bytes")
        if self._multipart:
            self._multipart.send(chunk)
            return
        self._held += chunk
        if len(self._held) > PART_SIZE:
            self._multipart = _Multipart(self._put)
            self._multipart.send(self._take_held())

    def _make_durable(self) -> None:
        if self._multipart:
            self._multipart.end(keep=True)
        else:
            self._put(self._take_held())

    def discard(self) -> None:
        self._held.clear()
        if self._multipart:
            with suppress(Exception):  # which is how an aborted upload ends
                self._multipart.end(keep=False)

    def _take_held(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)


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
