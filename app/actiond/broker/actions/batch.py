"""Submissions on their way in: checked together, then accepted together."""

from msgspec import Struct

from actiond.model.action.files import Blob
from actiond.model.action.record import Record
from actiond.model.action.submission import Submission
from actiond.model.errors import FieldError


class Sender(Struct, gc=False):
    owner: str
    operator: bool  # may name the actions and files of any owner
    uploads: tuple[Blob, ...] = ()
    parent: str | None = None
    retry_of: str | None = None
    first_try: bool = False
    trace: dict[str, str] | None = None
    internal: bool = False  # the service itself, which nobody could tell to try later


class Entry(Struct, gc=False):
    submission: Submission
    place: str  # its JSON Pointer in the request
    record: Record | None = None  # the action that answers it: one stored before, or its own
    same_as: "Entry | None" = None  # an earlier entry whose action answers it
    is_alias: bool = False  # its @id is to become another name of that action

    @property
    def is_new(self) -> bool:
        return self.record is None and self.same_as is None

    @property
    def original(self) -> "Entry":
        return self.same_as.original if self.same_as else self


class Batch(Struct, gc=False):
    sender: Sender
    entries: list[Entry]
    by_iri: dict[str, Entry] = {}
    faults: list[FieldError] = []

    def fault(self, entry: Entry, pointer: str, detail: str) -> None:
        self.faults.append(FieldError(entry.place + pointer, detail))
