"""A worker's reports, kept until the broker has stored them."""

from collections import deque
from concurrent.futures import Future

from actiond.wire.session import Message
from actiond.wire.work import Began, Ended, Progressed, Report

_CONGESTED_BYTES = 256 * 1024
_FULL_BYTES = 16 * 1024 * 1024


class Outbox:
    """Only progress counts toward its size: output has its own limit, and the rest are few."""

    def __init__(self) -> None:
        self.unstored: deque[Report] = deque()
        self.unsent: list[Message] = []
        self.stored_through = 0
        self._receipts: deque[tuple[int, Future[None]]] = deque()
        self._last_number = self._last_in_order = 0
        self._progress_bytes = 0

    @property
    def congested(self) -> bool:
        return self._progress_bytes > _CONGESTED_BYTES

    @property
    def full(self) -> bool:
        return self._progress_bytes > _FULL_BYTES

    @property
    def may_be_overtaken(self) -> bool:
        """Whether all that is on its way could arrive after a later `Ended`, and lose nothing."""
        return self.stored_through >= self._last_in_order

    @property
    def is_awaited(self) -> bool:
        """Whether a handler holds a receipt that is not yet done."""
        return bool(self._receipts)

    def add(self, report: Report) -> None:
        """Gives the report its number."""
        report.number = self._last_number = self._last_number + 1
        self.unstored.append(report)
        self.unsent.append(report)
        if type(report) not in (Began, Ended):
            self.keep_in_order()
            if type(report) is Progressed:
                self._progress_bytes += len(report.event)

    def keep_in_order(self) -> None:
        """Let nothing overtake the reports so far."""
        self._last_in_order = self._last_number

    def receipt(self) -> Future[None]:
        """Done once the last report that was added is stored."""
        receipt: Future[None] = Future()
        receipt.set_running_or_notify_cancel()  # so that no waiter can cancel it
        self._receipts.append((self._last_number, receipt))
        return receipt

    def forget(self, through: int) -> None:
        self.stored_through = max(through, self.stored_through)
        while self._receipts and self._receipts[0][0] <= through:
            self._receipts.popleft()[1].set_result(None)
        while self.unstored and self.unstored[0].number <= through:
            if type(report := self.unstored.popleft()) is Progressed:
                self._progress_bytes -= len(report.event)

    def ended_tokens(self) -> list[int]:
        return [report.token for report in self.unstored if type(report) is Ended]
