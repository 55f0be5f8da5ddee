"""What `run` gives back."""

import json
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Literal, NamedTuple

from actiond.blobs import BlobFolder
from actiond.model.action.files import BLOB_PATH, Blob
from actiond.model.action.lifecycle import ACTIVE
from actiond.model.jsontext import Document, dumps


class Event(NamedTuple):
    kind: Literal["status", "progress", "output"]
    data: Document


class Run:
    """The final `action`, its stream of `events`, and all else that its attempts gave."""

    def __init__(self, blobs: BlobFolder) -> None:
        self.action: Document = {}
        self.events: list[Event] = []
        self.next_actions: list[Document] = []
        self.output: list[Any] = []
        self.checkpoints: list[Any] = []
        self.after: list[Run] = []
        self._blobs = blobs

    def path_of(self, media: Mapping[str, Any]) -> Path:
        """Where a MediaObject's content is, until this process exits."""
        return self._blobs.path(media["contentUrl"].removeprefix(BLOB_PATH))


class Recorder:
    """Keeps a `Run` up to date, as the broker keeps its store."""

    congested = False

    def __init__(self, run: Run) -> None:
        self._run = run
        self.state: str | None = None

    def announce(self, status: str) -> None:
        self._run.action["actionStatus"] = status
        self._run.events.append(Event("status", json.loads(dumps(self._run.action))))

    def began(self) -> None:
        self.announce(ACTIVE)

    def progressed(self, event: str, percent: float | None) -> None:
        self._run.events.append(Event("progress", json.loads(event)))
        if percent is not None:
            self._run.action["execution"]["progress"] = percent

    def output(self, chunks: str) -> Future[None]:
        action = self._run.action
        data = {"about": action["@id"], "attempt": action["execution"]["attempt"]}
        self._run.events.append(Event("output", data | {"chunks": json.loads(chunks)}))
        self._run.output += json.loads(chunks)
        return _stored()

    def checkpoint(self, state: str) -> Future[None]:
        self.state = state
        self._run.checkpoints.append(json.loads(state))
        return _stored()

    def saved(self, blob: Blob) -> None:
        """Nothing counts references here: every file stays."""


def _stored() -> Future[None]:
    receipt: Future[None] = Future()
    receipt.set_result(None)
    return receipt
