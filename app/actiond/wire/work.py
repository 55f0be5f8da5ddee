"""The messages between the broker and a pool: its supervisor, and each worker process.

A token names one attempt. Tokens rise, and a worker begins its assignments in their order, so one
number (`begun_through`) tells which of them it has begun.
"""

from typing import Literal

from msgspec import Struct

from actiond.model.action.files import Blob
from actiond.model.action.given import Given
from actiond.model.templates.definition import Definition
from actiond.wire.session import Hello, Message

# From a supervisor


class PoolHello(Hello):
    pool: str  # an id that is new each time the supervisor starts
    name: str  # its target
    host: str
    pid: int
    definitions: list[Definition]
    returning: bool = False  # it has been `Registered` before


class Process(Struct):
    worker: str  # an id that is new for each process
    pid: int
    index: int


class Heartbeat(Message):
    """Sent after the hello, every second, and when a process starts."""

    processes: list[Process]


class Draining(Message):
    """The pool is stopping, so its definitions no longer count. Resent after each hello."""


class Exited(Message):
    """A worker and all that it started are dead. Resent in each session until `Forgotten`."""

    worker: str
    begun_through: int
    cause: str  # such as "killed by SIGSEGV"
    deliberate: bool = False  # the supervisor ended it, so its attempts are not to blame
    reports: bytes = b""  # a batch of `Began` and `Ended` that the worker may not have sent


class Recalled(Message):
    """The worker will never begin a token in the range (`begun_through`, `through`]."""

    worker: str
    through: int
    begun_through: int
    reports: bytes = b""  # as for `Exited`


# To a supervisor


class Registered(Message):
    """The pool's definitions are stored."""


class Demand(Message):
    """The answer to a heartbeat."""

    waiting: int  # actions that this pool could start now, if it had a free worker
    idle: list[str]  # its workers that hold nothing


class Kill(Message):
    """Kill this worker and all that it started. The broker assigns it nothing more."""

    worker: str


class Recall(Message):
    """Keep this worker from beginning any token up to `through`, even if it holds the GIL."""

    worker: str
    through: int


class Forgotten(Message):
    worker: str


# From a worker


class WorkerHello(Hello):
    """The worker has dropped the assignments that it had not begun. Its reports follow."""

    pool: str
    worker: str
    concurrency: dict[str, int]  # for each queue that it serves
    running: list[int]  # tokens
    ended: list[int]  # tokens whose `Ended` is not yet `Stored`
    retiring: bool = False


class Retiring(Message):
    """The worker will begin nothing after `begun_through`, and exits once all is `Stored`."""

    begun_through: int


class Report(Message):
    """Kept, and resent in each session, until `Stored`. One with a stale token changes nothing."""

    number: int  # 1, 2, 3… over the life of the worker
    token: int


class Began(Report):
    """`on_active` has passed, and the handler is about to run."""


class Progressed(Report):
    event: str  # JSON: a ProgressEvent
    percent: float | None = None  # the new execution.progress


class Output(Report):
    chunks: str  # JSON array


class Checkpoint(Report):
    state: str  # JSON


class Saved(Report):
    """A file that the attempt has written and synced."""

    blob: Blob


class Vetoed(Report):
    request: int  # of the `Stop`
    reason: str  # jsontext.escaped


class Ended(Report):
    """The handler and its hooks have returned, and whatever a stopped attempt started is dead."""

    outcome: Literal["completed", "failed", "aborted", "deferred", "stopped"]
    seconds: float = 0.0  # how long it took
    # JSON: the handled action, without `dispatch` and what the service owns. It has `startTime`
    # or `endTime` only if the client gave them. None leaves the action as submitted.
    document: str | None = None
    error: str | None = None  # JSON: an Error, with its `stack`
    next_actions: tuple[str, ...] = ()  # JSON, each with its @id
    delay: float | None = None  # deferred: seconds
    after: tuple[str, ...] = ()  # deferred: @ids, jsontext.escaped
    state: str | None = None  # deferred: JSON
    trace: dict[str, str] | None = None  # for its next actions; None passes on the action's own
    secrets: tuple[str, ...] = ()  # texts in its next actions, to be masked if one is refused


# To a worker


class Assign(Message):
    """Run this when there is room: a process runs no more at once than each attempt allows."""

    token: int
    queue: str
    action: str  # JSON, as it will be once Active
    attempt: int
    concurrency: int
    client_times: tuple[str, ...] = ()  # which of `startTime` and `endTime` the client gave
    state: str | None = None  # JSON
    after: tuple[str, ...] = ()  # JSON: the actions that it waited for
    trace: dict[str, str] | None = None  # the headers `traceparent` and `tracestate`
    idempotency_key: str | None = None  # None where it is the action's own execution.id
    given: Given = ()  # the paths of the inputs that the client sent


class Stop(Message):
    """Ask one attempt to end. It may come again; the broker has the process killed if it must."""

    token: int
    request: int  # rises with each new request for this action
    vetoable: bool
    timeout: str | None = None  # the description of the Timeout; None for a cancel


class Stored(Message):
    """Every report up to this number is on disk."""

    through: int
