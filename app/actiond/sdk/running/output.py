"""An attempt's streamed output, gathered into batches."""

import threading
import time
from collections import deque

from actiond.model.limits import MIB, Limits
from actiond.sdk.encoding.payloads import too_much_output
from actiond.sdk.running.runtime import Receipt, Reporter
from actiond.wire.work import Output

_INTERVAL_SECONDS = 0.05
_BATCH_BYTES = 256 * 1024
_MAX_BACKLOG_BYTES = 4 * MIB


class OutputStream:
    """Batches chunks, but sends one at once after an idle period. No call waits for the broker."""

    def __init__(self, reporter: Reporter, token: int, limits: Limits) -> None:
        self.closed = False
        self._reporter = reporter
        self._token = token
        self._limits = limits
        self._lock = threading.RLock()
        self._buffer: list[str] = []
        self._written = self._sent = 0  # bytes
        # (start offset, stored) per batch
        self._unstored: deque[tuple[int, Receipt]] = deque()
        self._due = 0.0
        self._timer: threading.Timer | None = None

    def write(self, chunk: str) -> Receipt | None:
        """Add a JSON chunk. Return a future to wait for if too much output is not yet stored."""
        with self._lock:
            self.check_open()
            if self._written + len(chunk) > self._limits.max_output_size:
                raise too_much_output(self._limits)
            self._buffer.append(chunk)
            self._written += len(chunk) + 1
            wait = self._due - time.monotonic()
            if wait <= 0 or self._written - self._sent >= _BATCH_BYTES:
                self.flush()
            elif self._timer is None:
                self._timer = threading.Timer(wait, self.flush)
                self._timer.daemon = True
                self._timer.start()
            return self._backpressure()

    def flush(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            if self._buffer:
                stored = self._reporter.send(Output(0, self._token, f"[{','.join(self._buffer)}]"))
                self._unstored.append((self._sent, stored))
                self._buffer, self._sent = [], self._written
                self._due = time.monotonic() + _INTERVAL_SECONDS

    def close(self) -> None:
        with self._lock:
            self.flush()
            self.closed = True

    def check_open(self) -> None:
        if self.closed:
            raise RuntimeError("the attempt has ended: join its threads and tasks before returning")

    def _backpressure(self) -> Receipt | None:
        while self._unstored and self._unstored[0][1].done():
            self._unstored.popleft()
        if self._unstored and self._written - self._unstored[0][0] > _MAX_BACKLOG_BYTES:
            return self._unstored[0][1]
        return None
