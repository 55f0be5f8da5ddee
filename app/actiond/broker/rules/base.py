"""What a queue rule can do. Each hook is called only on the rules that override it."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar

from actiond.broker.actions.batch import Batch
from actiond.broker.scheduling.queues import Queue
from actiond.model.action.lifecycle import Phase
from actiond.model.action.record import Record
from actiond.model.templates.policy import Policy

if TYPE_CHECKING:
    from actiond.broker.ledger import Ledger


class Rule:
    due = math.inf  # when `tick` is next wanted
    # For speed, `moved` and `allowance` are called only where some rule has declared an interest:
    record_fields: ClassVar[tuple[str, ...]] = ()  # in an action that has one of these set
    policy_options: ClassVar[tuple[str, ...]] = ()  # in a queue whose policy sets one of these

    def __init_subclass__(cls) -> None:
        interests = {
            "moved": cls.record_fields + cls.policy_options,
            "allowance": cls.policy_options,
        }
        for hook, declared in interests.items():
            if hook in vars(cls) and not declared:
                raise TypeError(
                    f"{cls.__name__}.{hook} would never be called: declare what it concerns"
                )

    def __init__(self, ledger: "Ledger") -> None:
        self.ledger = ledger
        self.store = ledger.store
        self.clock = ledger.clock

    def check(self, batch: Batch) -> None:
        """Add faults to a batch, or raise Refused. It must not change the store."""

    def accepted(self, batch: Batch, added: list[Record]) -> None:
        """The batch's new actions are stored, but not yet announced."""

    def holds(self, record: Record) -> Phase | None:
        """The phase in which it must wait, if this rule keeps it from being ready."""
        return None

    def moved(self, record: Record, previous: Phase | None) -> None:
        """It has changed phase, or is new. It may be one that only another rule declared."""

    def allowance(self, queue: Queue) -> int:
        """How many more may start now, in a queue that sets one of its `policy_options`."""
        raise NotImplementedError

    def tick(self) -> None:
        """Do a small step of timed work, and set `due`."""

    def clock_stepped(self, step: float) -> None:
        """The wall clock was set forward by `step` seconds, or back if that is negative."""


def overriding(rules: Sequence[Rule], hook: str) -> list[Rule]:
    return [rule for rule in rules if getattr(type(rule), hook) is not getattr(Rule, hook)]


def marks_of(rules: Sequence[Rule]) -> tuple[Callable[[Record], object], object]:
    """What reads the fields that these rules declare, and what it gives where none is set."""
    read = attrgetter(*{name for rule in rules for name in rule.record_fields})
    return read, read(Record(0, "", "", "", "", 0.0, "ready", 0.0))


def concerned(rules: Sequence[Rule], queue: Queue) -> list[Rule]:
    """Those that declare an option which this queue's policy sets."""
    policy, unset = queue.policy, Policy()
    return [
        rule
        for rule in rules
        if any(getattr(policy, name) != getattr(unset, name) for name in rule.policy_options)
    ]
