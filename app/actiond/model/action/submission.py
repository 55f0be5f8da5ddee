"""An admitted action, in the form that the broker stores without parsing it."""

from msgspec import Struct

from actiond.model.action.dispatch import Dispatch
from actiond.model.action.given import Given
from actiond.model.json.codec import Escaped


class Submission(Struct, omit_defaults=True):
    """`iri`, `type`, `agent` and `key` have at most 2,000 characters."""

    id: str  # execution.id
    iri: Escaped  # @id
    queue: str
    body: str  # JSON object, without `dispatch` and what the service owns
    digest: str  # A hash of the content as sent, without its @id.
    type: Escaped | None = None  # This is set only if @type differs from the queue's name.
    agent: Escaped | None = None
    key: Escaped | None = None  # The concurrency key, for limit_per_key.
    dispatch: Dispatch | None = None
    blobs: tuple[str, ...] = ()  # ids of the files that it names
    has_start_time: bool = False
    has_end_time: bool = False
    given: Given = ()
    secrets: str | None = None  # JSON: the inputs that `body` shows masked
