"""What an attempt needs from whoever runs it: a pool's worker, or `actiond.testing`."""

from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from actiond.model.action.files import Blob
from actiond.model.limits import Limits
from actiond.sdk.running.loop import Loop
from actiond.wire.work import Page, Report, StepBegan

# This completes once the broker has stored a report, with the page that answers it or NO_PAGE.
Receipt = Future[Page]
NO_PAGE = Page(0, 0)
Pause = Callable[[float], None]  # Sleeps between retries in an outage, and raises on a cancel.


class BlobTransfers(Protocol):
    def add(self, source: Path, name: str, encoding_format: str, pause: Pause) -> Blob: ...

    def copy_to(self, blob_id: str, destination: Path, pause: Pause) -> None: ...


# A download returns the media type, and raises `RequestError` if a retry cannot help.
Download = Callable[[str, Path, Limits], Coroutine[Any, Any, str | None]]


@dataclass(frozen=True)
class Runtime:
    """The resources that all attempts in one process share."""

    limits: Limits
    blobs: BlobTransfers
    scratch: Path
    loop: Loop
    download: Download


class Reporter(Protocol):
    """Receives one attempt's reports, from any thread."""

    @property
    def congested(self) -> bool:
        """Whether unsent reports are piling up, so that progress updates should wait."""

    def began(self) -> None: ...

    def progressed(self, event: str, percent: float | None) -> None: ...

    def send(self, report: Report) -> Receipt:
        """Give the report its number, and send it."""

    def send_if_slow(self, began: StepBegan) -> None:
        """Send this shortly, unless it is withdrawn. A quick step then costs only one report."""

    def withdraw(self, began: StepBegan) -> None: ...

    def saved(self, blob: Blob) -> None: ...
