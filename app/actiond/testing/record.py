"""What `run` gives back."""

import atexit
import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from actiond.blobs import BlobFolder
from actiond.model.files import BLOB_PATH, Blob
from actiond.model.jsontext import Document, dumps
from actiond.model.lifecycle import ACTIVE


class Event(NamedTuple):
    kind: Literal["status", "progress"]
    data: Document


class Run:
    """The final `action`, its stream of `events`, and the `next_actions` that it queued."""

    def __init__(self) -> None:
        self.action: Document = {}
        self.events: list[Event] = []
        self.next_actions: list[Document] = []
        self._folder = Path(tempfile.mkdtemp(prefix="actiond-test-"))
        self._blobs = BlobFolder(self._folder)
        # Not with this object: `run(…).path_of(…)` must outlive it.
        atexit.register(shutil.rmtree, self._folder, ignore_errors=True)

    def path_of(self, media: Mapping[str, Any]) -> Path:
        """Where a MediaObject's content is, until this process exits."""
        return self._blobs.path(media["contentUrl"].removeprefix(BLOB_PATH))


class Recorder:
    """Keeps a `Run` up to date, as the broker keeps its store."""

    congested = False

    def __init__(self, run: Run) -> None:
        self._run = run

    def announce(self, status: str) -> None:
        self._run.action["actionStatus"] = status
        self._run.events.append(Event("status", json.loads(dumps(self._run.action))))

    def began(self) -> None:
        self.announce(ACTIVE)

    def progressed(self, event: str, percent: float | None) -> None:
        self._run.events.append(Event("progress", json.loads(event)))
        if percent is not None:
            self._run.action["execution"]["progress"] = percent

    def saved(self, blob: Blob) -> None:
        """Nothing counts references here: every file stays."""
