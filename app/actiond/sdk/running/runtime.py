"""What an attempt needs from whoever runs it: a pool's worker, or `actiond.testing`."""

from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from actiond.model.action.files import Blob
from actiond.model.limits import Limits
from actiond.sdk.running.loop import Loop

Pause = Callable[[float], None]  # between tries in an outage; it raises at a cancel


class BlobStore(Protocol):
    def add(self, source: Path, name: str, encoding_format: str, pause: Pause) -> Blob: ...

    def copy_to(self, blob_id: str, destination: Path, pause: Pause) -> None: ...


# Gives the media type. Raises `RequestError` where trying again is of no use.
Download = Callable[[str, Path, Limits], Coroutine[Any, Any, str | None]]


@dataclass(frozen=True)
class Runtime:
    """What the attempts of one process share."""

    limits: Limits
    blobs: BlobStore
    scratch: Path
    loop: Loop
    download: Download


class Reporter(Protocol):
    """Hears what one attempt does, from any thread."""

    @property
    def congested(self) -> bool:
        """Whether its reports are piling up, so that those which can wait should."""

    def began(self) -> None: ...

    def progressed(self, event: str, percent: float | None) -> None: ...

    def output(self, chunks: str) -> Future[None]:
        """The future is done once the report is stored."""

    def checkpoint(self, state: str) -> Future[None]:
        """As `output`."""

    def saved(self, blob: Blob) -> None: ...
