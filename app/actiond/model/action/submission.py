"""An admitted action, in the form that the broker stores without parsing it."""

from msgspec import Struct

from actiond.model.action.dispatch import Dispatch
from actiond.model.action.given import Given


class Submission(Struct, omit_defaults=True):
    """`iri`, `type`, `agent` and `key` are `jsontext.escaped`, and at most 2,000 characters."""

    id: str  # execution.id
    iri: str  # @id
    queue: str
    body: str  # JSON object, without `dispatch` and what the service owns
    digest: str  # A hash of the content as sent, without its @id.
    type: str | None = None  # This is set only if @type differs from the queue's name.
    agent: str | None = None
    key: str | None = None  # The concurrency key, for limit_per_key.
    dispatch: Dispatch | None = None
    blobs: tuple[str, ...] = ()  # ids of the files that it names
    has_start_time: bool = False
    has_end_time: bool = False
    given: Given = ()
    secrets: str | None = None  # JSON: the inputs that `body` shows masked
