"""Changes a waiting action's dispatch, at a client's request."""

import json

from msgspec.structs import replace

from actiond.broker.actions.batch import Sender
from actiond.broker.ledger import Ledger
from actiond.broker.rules.dependencies import Dependencies
from actiond.model.action.dispatch import callback_faults, parse_dispatch
from actiond.model.action.lifecycle import WAITING
from actiond.model.action.record import Record
from actiond.model.errors import FieldError, Invalid, RequestError
from actiond.model.jsontext import Document


def change_dispatch(ledger: Ledger, record: Record, changes: Document, sender: Sender) -> None:
    """Merge `changes` into its dispatch; a null removes a key."""
    if record.phase not in WAITING:
        state = "has ended" if record.ended_at is not None else "is with a worker"
        raise RequestError(409, f"only a waiting action can be changed, and this one {state}")
    policy, dependencies = ledger.policy(record), ledger.rule(Dependencies)
    merged = (json.loads(record.dispatch.sent) if record.dispatch else {}) | changes
    parse_dispatch(changes, policy)  # so that an unknown key is refused even when it is null
    dispatch = parse_dispatch({k: v for k, v in merged.items() if v is not None}, policy)
    if "callback" in changes and (faults := callback_faults(dispatch, ledger.options.limits)):
        raise Invalid(*faults)
    if "after" in changes:
        if record.deferred:
            raise Invalid(
                FieldError("/dispatch/after", "cannot change once its handler has deferred")
            )
        dependencies.link(record, dependencies.resolve(record, dispatch.after, sender))
    ledger.move(record, "blocked")  # out of line first, so that its old key's slot is passed on
    now, delay = ledger.clock.now, record.dispatch.delay if record.dispatch else None
    if "delay" in changes:
        # Kept as counted from the submit, so that a later change still knows when it ends.
        delay = None if dispatch.delay is None else now - record.submitted_at + dispatch.delay
    record.dispatch = dispatch = replace(dispatch, delay=delay)
    if policy.key is None:
        record.key = dispatch.key
    if changes.keys() & {"delay", "notBefore"}:
        record.ready_at = max(dispatch.start_after(record.submitted_at), min(record.ready_at, now))
        record.delayed_for = "time"
    ledger.wait(record)
    ledger.announce(record)
