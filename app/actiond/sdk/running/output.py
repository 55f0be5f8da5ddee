"""An attempt's streamed output, gathered into batches."""

import threading
import time
from collections import deque
from concurrent.futures import Future

from actiond.model.limits import MIB, Limits
from actiond.sdk.encoding.payloads import too_much_output
from actiond.sdk.running.runtime import Reporter

_INTERVAL = 0.05
_BATCH_BYTES = 256 * 1024
_BACKLOG_BYTES = 4 * MIB


class OutputStream:
    """A chunk after a quiet spell leaves at once. No call waits for the broker."""

    def __init__(self, reporter: Reporter, limits: Limits) -> None:
        self.closed = False
        self._reporter = reporter
        self._limits = limits
        self._lock = threading.RLock()
        self._held: list[str] = []
        self._written = self._sent = 0  # bytes
        self._receipts: deque[tuple[int, Future[None]]] = deque()  # by where each batch starts
        self._due = 0.0
        self._timer: threading.Timer | None = None

    def write(self, chunk: str) -> Future[None] | None:
        """Takes JSON. Returns what the writer should wait for, if it is too far ahead."""
        with self._lock:
            self.check_open()
            if self._written + len(chunk) > self._limits.max_output_size:
                raise too_much_output(self._limits)
            self._held.append(chunk)
            self._written += len(chunk) + 1
            wait = self._due - time.monotonic()
            if wait <= 0 or self._written - self._sent >= _BATCH_BYTES:
                self.flush()
            elif self._timer is None:
                self._timer = threading.Timer(wait, self.flush)
                self._timer.daemon = True
                self._timer.start()
            return self._overdue_receipt()

    def flush(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            if self._held:
                receipt = self._reporter.output(f"[{','.join(self._held)}]")
                self._receipts.append((self._sent, receipt))
                self._held, self._sent = [], self._written
                self._due = time.monotonic() + _INTERVAL

    def close(self) -> None:
        with self._lock:
            self.flush()
            self.closed = True

    def check_open(self) -> None:
        if self.closed:
            raise RuntimeError("the attempt has ended: join its threads and tasks before returning")

    def _overdue_receipt(self) -> Future[None] | None:
        while self._receipts and self._receipts[0][1].done():
            self._receipts.popleft()
        if self._receipts and self._written - self._receipts[0][0] > _BACKLOG_BYTES:
            return self._receipts[0][1]
        return None
