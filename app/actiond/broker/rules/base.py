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


@dataclass(frozen=True)
class Operations:
    """A rule changes an action's phase, and emits events, only through these."""

    enqueue: Callable[[Record], None]  # Put it in the phase that the rules now give it.
    move: Callable[[Record, Phase], None]
    fail: Callable[[Record, str, str], None]  # This takes the error's name and description.
    cancel: Callable[[Record], None]
    emit_progress: Callable[[Record, str], None]
    render: Callable[[Record], str]  # Return the action as clients see it.
    check: Callable[[Sender, Submission], object]  # Raise RequestError if `submit` would.
    submit: Callable[[Sender, Submission], Record]


class Rule:
    due = math.inf  # `tick` is next called at this time.
    # Most actions use no rule, and must not pay for any. So `moved` is called only for an action
    # that has one of some rule's `record_fields` set, or whose policy sets one of its
    # `policy_options`. `available_slots` is called only in the second case.
    record_fields: ClassVar[tuple[str, ...]] = ()
    policy_options: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        triggers = {
            "moved": cls.record_fields + cls.policy_options,
            "available_slots": cls.policy_options,
        }
        for hook, declared in triggers.items():
            if hook in vars(cls) and not declared:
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

    def tick(self) -> None:
        """Do a small amount of timed work, and set `due`."""

    def clock_stepped(self, step: float) -> None:
        """React to the wall clock being set forward by `step` seconds, or back if negative."""
