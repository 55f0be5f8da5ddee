"""Plans: generators that say what to send and when to wait, and leave the doing to a client."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import httpx

T = TypeVar("T")
Reading: TypeAlias = Literal["whole", "events", "bytes"]


@dataclass
class Send:
    """Gives the response, or raises httpx's error. The body of a 200 may be left for `Read`."""

    request: httpx.Request
    reading: Reading


class Read:
    """Gives the next event or chunk of the last response, or None at its end."""


class UseDisk:
    """Says that from here on the plan, and the bodies of its requests, wait for files."""


@dataclass
class Pause:
    seconds: float


@dataclass
class Emit:
    """Hands a value to whoever iterates."""

    value: Any


Step: TypeAlias = Send | Read | UseDisk | Pause | Emit
Plan: TypeAlias = Generator[Step, Any, T]


def emitting(plan: Plan[Any]) -> Plan[None]:
    """The plan, with what it returns as its one value."""
    yield Emit((yield from plan))


def advance(plan: Plan[None], outcome: Any) -> Step | None:
    """Tell the plan how its last step went, and get its next, if any."""
    try:
        return plan.throw(outcome) if isinstance(outcome, Exception) else plan.send(outcome)
    except StopIteration:
        return None
