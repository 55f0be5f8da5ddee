"""Checks a peer's hello, raising SetupError, and rejects peers that break the protocol."""

import re
from collections.abc import Callable

from msgspec.structs import asdict

from actiond.model.errors import SetupError
from actiond.model.json.ld import checked_queue_name
from actiond.model.templates.built_in import BUILT_IN
from actiond.model.templates.policy import MAX_COUNT, make_policy
from actiond.model.text import clipped, quoted
from actiond.wire import work
from actiond.wire.session import Hello, Message, Ping, Rejection

_ID = re.compile(r"[!-~]{1,200}")


def validate_pool(hello: work.PoolHello) -> None:
    """Templates and schemas are checked later, when they are compiled."""
    _validate_id("PoolHello.pool", hello.pool)
    if not hello.drain >= 0:
        raise SetupError(f"PoolHello.drain must be 0 seconds or more, not {hello.drain}")
    for index, definition in enumerate(hello.definitions):
        try:
            if definition.name not in BUILT_IN:
                checked_queue_name(definition.name)
            make_policy(asdict(definition.policy))
        except SetupError as error:
            raise SetupError(f"PoolHello.definitions[{index}]: {error}") from None


def validate_worker(hello: work.WorkerHello) -> None:
    _validate_id("WorkerHello.pool", hello.pool)
    _validate_id("WorkerHello.worker", hello.worker)
    for queue, count in hello.concurrency.items():
        if not 1 <= count <= MAX_COUNT:
            wanted = f"from 1 to {MAX_COUNT}, not {count}"
            raise SetupError(f"WorkerHello.concurrency of {quoted(queue)} must be {wanted}")


def _validate_id(field: str, text: str) -> None:
    if not _ID.fullmatch(text):
        raise SetupError(f"{field} must be 1 to 200 visible ASCII characters: {quoted(text, 40)}")


def registered_only(concurrency: dict[str, int], pool: work.PoolHello | None) -> dict[str, int]:
    """Drop the queues that the pool did not register, which a worker with newer code may have."""
    if pool is None:  # The pool has not said hello yet.
        return concurrency
    names = {definition.name for definition in pool.definitions}
    if names.isdisjoint(concurrency):
        named = quoted(list(concurrency))
        raise SetupError(f"WorkerHello.concurrency has no queue that its pool registered: {named}")
    return {name: count for name, count in concurrency.items() if name in names}


def rejection(reason: object) -> Rejection:
    return Rejection(clipped(str(reason), 4000))


def reject_unexpected(send: Callable[[Message], None], message: Message, role: str) -> None:
    """Reject a peer for a message that its role does not have."""
    if not isinstance(message, Ping | Hello):
        name = type(message).__name__
        send(rejection(f"type: a {role} cannot send {name}; each role needs its own socket"))
