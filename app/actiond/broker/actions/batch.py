"""The submissions of one request, while they are checked together."""

from msgspec import Struct

from actiond.model.action.files import Blob
from actiond.model.action.record import Record
from actiond.model.action.submission import Submission
from actiond.model.errors import FieldError
from actiond.model.json.codec import Escaped


class Sender(Struct, gc=False):
    owner: str
    operator: bool  # An operator may name the actions and files of any owner.
    uploads: tuple[Blob, ...] = ()
    parent: Escaped | None = None
    retry_of: Escaped | None = None
    first_try: bool = False  # The ids made for this request cannot be in the store yet.
    trace: dict[str, str] | None = None
    internal: bool = False  # The service's own submits are never refused for lack of room.
    callback_of: int | None = None
    is_called: bool = False  # A workflow's `call` or `gather` sends it.


class Entry(Struct, gc=False):
    submission: Submission
    place: str  # its JSON Pointer in the request
    record: Record | None = None  # its own action, or an earlier one that it duplicates
    same_as: "Entry | None" = None  # an earlier entry that it duplicates
    is_alias: bool = False  # Its @id will become another name for the duplicated action.

    @property
    def is_new(self) -> bool:
        return self.record is None and self.same_as is None

    @property
    def original(self) -> "Entry":
        return self.same_as.original if self.same_as else self


class Batch(Struct, gc=False):
    sender: Sender
    entries: list[Entry]
    by_iri: dict[Escaped, Entry] = {}
    faults: list[FieldError] = []
    has_dispatch: bool = False

    def fault(self, entry: Entry, pointer: str, detail: str) -> None:
        self.faults.append(FieldError(entry.place + pointer, detail))
