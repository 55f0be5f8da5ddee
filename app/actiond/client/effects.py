"""Plans and effects, which let the blocking and the asyncio client share all their logic.

Each operation, such as a submit with its retries, is written once, as a plan. A plan is a generator
that neither uses the network nor sleeps. It yields an effect, such as `Send` or `Pause`, and is
resumed with the result, or has httpx's error raised at the `yield`. Plans call each other with
`yield from`.

Each client has one loop, `_drive`, that performs effects: `Client` blocks, and `AsyncClient`
awaits. Plans do read and write files themselves, so they yield `UseDisk` first, and `AsyncClient`
then resumes them in a thread.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import httpx

T = TypeVar("T")
Reading: TypeAlias = Literal["whole", "events", "bytes"]


@dataclass
class Send:
    """Send a request and return the response. A 200's body may be left for `Read` to stream."""

    request: httpx.Request
    reading: Reading


class Read:
    """Return the next event or chunk of the last response, or None at its end."""


class UseDisk:
    """Declare that from now on the plan, and the bodies of its requests, block on files."""


@dataclass
class Pause:
    seconds: float


@dataclass
class Emit:
    """Yield a value to the caller that iterates over the operation."""

    value: Any


Effect: TypeAlias = Send | Read | UseDisk | Pause | Emit
Plan: TypeAlias = Generator[Effect, Any, T]


def emitting(plan: Plan[Any]) -> Plan[None]:
    """Run the plan, and emit its return value."""
    yield Emit((yield from plan))


def advance(plan: Plan[None], result: Any) -> Effect | None:
    """Resume the plan with its last effect's result. Return its next effect, or None at its end."""
    try:
        return plan.throw(result) if isinstance(result, Exception) else plan.send(result)
    except StopIteration:
        return None
