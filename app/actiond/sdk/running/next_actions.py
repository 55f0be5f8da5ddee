"""Collects the actions that an attempt, or one of its steps, asks the broker to queue."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from actiond.model.action.ids import iri_for, new_id
from actiond.model.limits import Limits
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.sdk.encoding.payloads import check_next_action
from actiond.sdk.errors import TooManyChildren
from actiond.sdk.files import AttemptFiles
from actiond.sdk.prepared import Prepared
from actiond.sdk.running.runtime import Reporter
from actiond.wire.work import Ended, Staged, StepBegan, StepEnded

Text = TypeVar("Text", bound=str)

_BATCH_BYTES = 128 * 1024


class NextActions:
    def __init__(self, parent_iri: str, files: AttemptFiles, limits: Limits) -> None:
        self._parent_iri = parent_iri
        self._files = files
        self._limits = limits
        self.texts: list[str] = []
        self.secrets: set[str] = set()

    def for_step(self) -> "NextActions":
        return NextActions(self._parent_iri, self._files, self._limits)

    def add(self, action: Prepared[Any] | Mapping[str, Any]) -> str:
        """Return the `@id` that the action will have."""
        document = action.document if isinstance(action, Prepared) else action
        iri = document.get("@id")
        if not isinstance(iri, str) or iri.startswith("_:") or iri == self._parent_iri:
            iri = iri_for(new_id())
        encoder = InputEncoder(self._files)
        text = encoder.encode({**document, "@id": iri})
        check_next_action(text, self._limits)
        # The one past the limit is kept, so that the action fails even if the error is caught.
        if len(self.texts) <= self._limits.max_children:
            self.texts.append(text)
        if len(self.texts) > self._limits.max_children:
            limit = self._limits.describe("max_children")
            raise TooManyChildren(f"it has more next actions than {limit}")
        self.secrets.update(encoder.secrets)
        return iri


def is_large(*lists: tuple[str, ...]) -> bool:
    return sum(len(text) for texts in lists for text in texts) > _BATCH_BYTES


def send_ahead(report: Ended | StepBegan | StepEnded, reporter: Reporter) -> None:
    """Move the report's lists into batches. Each is stored before the next is sent."""
    for next_actions in _batches(report.next_actions):
        reporter.send(Staged(0, report.token, next_actions=next_actions)).result()
    report.next_actions = ()
    if isinstance(report, Ended):
        for after in _batches(report.after):
            reporter.send(Staged(0, report.token, after=after)).result()
        report.after = ()
    else:
        report.staged = True


def _batches(texts: tuple[Text, ...]) -> Iterator[tuple[Text, ...]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_BYTES or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
