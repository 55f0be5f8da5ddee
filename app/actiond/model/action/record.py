"""All that the service knows of one action, but for its documents."""

from typing import Literal

from msgspec import Struct

from actiond.model.action.dispatch import Dispatch
from actiond.model.action.given import Given
from actiond.model.action.lifecycle import WAITING, Phase


class AttemptState(Struct, omit_defaults=True, gc=False):
    """The attempt that a worker holds."""

    token: int
    pool: str
    worker: str
    since: float  # when it was assigned, and then when it began
    concurrency: int
    reserved: bool = False  # sent ahead, to wait in the worker
    reported: int = 0  # the number of the last report applied
    timeout: str | None = None  # why it is being stopped, if not by a cancel
    fault: str | None = None  # the error's name, where `timeout` tells of a fault past retrying
    kill_at: float | None = None
    forced: bool = False


class Record(Struct, omit_defaults=True, gc=False):
    """Stored as JSON: renaming a field or changing a default changes the store's format.

    Text is `jsontext.escaped`, and times are Unix times.
    """

    seq: int
    id: str
    iri: str
    queue: str
    digest: str
    submitted_at: float
    phase: Phase
    ready_at: float  # it starts no sooner
    owner: str = ""
    type: str | None = None
    agent: str | None = None
    parent: str | None = None  # an @id
    has_start_time: bool = False  # the client's own
    has_end_time: bool = False
    given: Given = ()
    has_secrets: bool = False
    has_state: bool = False
    has_next: bool = False
    has_handled: bool = False  # its final event carries the handled action
    dispatch: Dispatch | None = None
    key: str | None = None
    delayed_for: Literal["time", "retry"] = "time"
    dependencies: int = 0
    blockers: int = 0  # dependencies that have not ended
    awaited: bool = False  # another action has depended on it
    deferred_at: float | None = None  # set while its dependencies are those of a Defer
    checkpointed_since_defer: bool = False
    # For each @id that a next action could not have, the @id under which it is recorded as Failed.
    refused_ids: dict[str, str] | None = None
    attempt: int = 0
    failures: int = 0
    losses: int = 0  # attempts whose worker died
    holder: AttemptState | None = None
    started_at: float | None = None
    ended_at: float | None = None
    progress: float | None = None
    error: str | None = None  # JSON
    stop_requests: int = 0
    cancel_requested: bool = False
    cancel_refused: str | None = None
    progress_events: int = 0
    output_size: int = 0
    last_event: int = 0
    retry_of: str | None = None  # an @id
    retried_as: str | None = None  # an execution.id
    retry_request: str | None = None  # the digest of that retry's changes, if it had any
    idempotency_key: str | None = None  # only where it is not its own id
    trace: dict[str, str] | None = None
    callback: str | None = None  # JSON: how its delivery goes
    callback_pending: bool = False
    callback_of: int | None = None  # the seq of the action whose callback this one delivers

    @property
    def priority(self) -> int:
        return self.dispatch.priority if self.dispatch else 0

    @property
    def deferred(self) -> bool:
        return self.deferred_at is not None

    @property
    def expires_at(self) -> float | None:
        """Only while it waits for its first start."""
        is_unstarted = self.attempt == 0 and self.phase in WAITING
        return self.dispatch.expires if self.dispatch and is_unstarted else None

    @property
    def dedup_key(self) -> str | None:
        """Only while it holds the key. One that is part done cannot stand in for a new one."""
        is_untouched = self.phase in WAITING and not (self.has_state or self.deferred)
        return self.dispatch.dedup_key if self.dispatch and is_untouched else None
