"""The lifecycle of an action: its phases, the status of each, and the allowed transitions.

Clients see five statuses. The broker tracks a finer phase, which says what an action waits for:

    blocked, delayed, parked or ready -> assigned -> active -> completed, failed or canceled

A waiting action can move between the four waiting phases, but only a ready one is assigned to a
worker. It can also fail or be canceled without running. An assigned action still shows as
Potential, because it may be prefetched, and then revoked before it starts. A retry, a deferral or a
lost worker sends an action back to waiting. A final phase never changes.

The phase names are stored in rows and partial indexes, so they cannot be renamed.
"""

from typing import Final, Literal, TypeAlias

POTENTIAL: Final = "PotentialActionStatus"
ACTIVE: Final = "ActiveActionStatus"
COMPLETED: Final = "CompletedActionStatus"
FAILED: Final = "FailedActionStatus"
CANCELED: Final = "CanceledActionStatus"

Phase: TypeAlias = Literal[
    "blocked",  # It waits for other actions to end.
    "delayed",  # It waits for a time.
    "parked",  # It waits for a free slot under its concurrency key.
    "ready",  # It waits for a free worker.
    "assigned",  # A worker has it, but has not yet reported its start.
    "active",
    "completed",
    "failed",
    "canceled",
]

STATUS: Final[dict[Phase, str]] = {
    "blocked": POTENTIAL,
    "delayed": POTENTIAL,
    "parked": POTENTIAL,
    "ready": POTENTIAL,
    "assigned": POTENTIAL,
    "active": ACTIVE,
    "completed": COMPLETED,
    "failed": FAILED,
    "canceled": CANCELED,
}

WAITING: Final[frozenset[Phase]] = frozenset({"blocked", "delayed", "parked", "ready"})
HELD: Final[frozenset[Phase]] = frozenset({"assigned", "active"})
FINAL: Final[frozenset[Phase]] = frozenset({"completed", "failed", "canceled"})

TRANSITIONS: Final[dict[Phase, frozenset[Phase]]] = {
    "blocked": WAITING | {"failed", "canceled"},
    "delayed": WAITING | {"failed", "canceled"},
    "parked": WAITING | {"failed", "canceled"},
    "ready": WAITING | {"assigned", "failed", "canceled"},
    "assigned": WAITING | FINAL | {"active"},
    "active": WAITING | FINAL,
    "completed": frozenset(),
    "failed": frozenset(),
    "canceled": frozenset(),
}
