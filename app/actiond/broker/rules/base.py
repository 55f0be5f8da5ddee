"""The hooks that a queue rule may override, and the few things that it may do to an action."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from actiond.broker.actions.batch import Batch, Sender
from actiond.broker.queues import Queue
from actiond.broker.state import BrokerState
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.action.submission import Submission
from actiond.store.tables.actions import LimitKey


@dataclass(frozen=True)
class Operations:
    """A rule changes an action's phase, and emits events, only through these."""

    enqueue: Callable[[Record], None]  # Put it in the phase that the rules now give it.
    announce: Callable[[Record], object]  # Emit its status.
    move: Callable[[Record, Phase], None]
    fail: Callable[[Record, str, str], None]  # This takes the error's name and description.
    cancel: Callable[[Record], None]
    emit_progress: Callable[[Record, str], None]
    render: Callable[[Record], str]  # Return the action as clients see it.
    check: Callable[[Sender, Submission], object]  # Raise RequestError if `submit` would.
    submit: Callable[[Sender, Submission], Record]
    replace_input: Callable[[Sender, Record, Submission], None]
    key_slots: Callable[[LimitKey], int]  # Return the least of all the rules' `key_slots`.
    concerns_changed: Callable[[], None]  # Have `concerns` asked again.


class Rule:
    due = math.inf  # `tick` is next called at this time.
    # Most actions use no rule, and must not pay for any. So `moved` is called only for an action
    # that has one of some rule's `record_fields` set, or whose queue that rule `concerns`.
    # `available_slots` and `key_slots` are called only in the second case.
    record_fields: ClassVar[tuple[str, ...]] = ()
    policy_options: ClassVar[tuple[str, ...]] = ()
    # With this, `check` and `accepted` are skipped for a batch in which no action has a `dispatch`.
    reads_dispatch: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        triggers = {
            "moved": cls.record_fields + cls.policy_options,
            "available_slots": cls.policy_options,
            "key_slots": cls.policy_options,
        }
        for hook, declared in triggers.items():
            if hook in vars(cls) and not (declared or "concerns" in vars(cls)):
                raise TypeError(
                    f"{cls.__name__}.{hook} would never be called: declare what it concerns"
                )

    def __init__(self, state: BrokerState, operations: Operations) -> None:
        self.state = state
        self.store = state.store
        self.clock = state.clock
        self.operations = operations
        self.start()

    def start(self) -> None:
        """Load what the rule keeps in memory. The broker calls this whenever it begins to lead."""

    def concerns(self, queue: Queue) -> bool:
        """Whether the rule applies to the queue: by default, if it sets a `policy_options`."""
        return any(getattr(queue.policy, name) for name in self.policy_options)

    def check(self, batch: Batch) -> None:
        """Add faults to a batch, or raise RequestError. This must not change the store."""

    def accepted(self, batch: Batch, added: list[Record]) -> None:
        """React to the batch's new actions, which are stored but not yet announced."""

    def holds(self, record: Record) -> Phase | None:
        """Return the phase in which the action must wait, if this rule keeps it from starting."""
        return None

    def moved(self, record: Record, previous: Phase | None) -> None:
        """React to a new action or a change of phase, which may concern only some other rule."""

    def available_slots(self, queue: Queue) -> int:
        """Return how many more of the queue's actions may start now."""
        raise NotImplementedError

    def key_slots(self, queue: Queue, key: LimitKey) -> int:
        """Return how many more of the key's actions may be ready. Below zero, some are parked."""
        raise NotImplementedError

    def first_ready(self, queue: Queue, owner: str) -> Record | None:
        """Choose the owner's next action, in place of the oldest of the highest priority."""
        return None

    def flush(self) -> None:
        """Write what the rule has kept in memory, as the turn is about to commit."""

    def tick(self) -> None:
        """Do a small amount of timed work, and set `due`."""

    def clock_stepped(self, step: float) -> None:
        """React to the wall clock being set forward by `step` seconds, or back if negative."""
