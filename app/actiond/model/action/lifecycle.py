"""Where an action can be, which status that shows, and every move it can make."""

from typing import Final, Literal, TypeAlias

POTENTIAL: Final = "PotentialActionStatus"
ACTIVE: Final = "ActiveActionStatus"
COMPLETED: Final = "CompletedActionStatus"
FAILED: Final = "FailedActionStatus"
CANCELED: Final = "CanceledActionStatus"

Phase: TypeAlias = Literal[
    "blocked",  # until other actions end
    "delayed",  # until a time
    "parked",  # until its key has a free slot
    "ready",  # until a worker is free
    "assigned",  # sent to a worker, which has not yet said that it began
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

MOVES: Final[dict[Phase, frozenset[Phase]]] = {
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
