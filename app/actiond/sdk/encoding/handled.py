"""Filters the action that a handler returns, and checks it against its output schema."""

from typing import Any

from actiond.model.action.lifecycle import FAILED
from actiond.model.errors import Invalid
from actiond.model.json.codec import Document
from actiond.model.json.ld import ADDED_BY_SERVICE, TIMES
from actiond.model.templates.action_type import ActionType
from actiond.sdk.errors import Abort, InvalidResult

_FIXED = ("@id", "@type", "agent")


def as_action(returned: Any) -> Document:
    if not isinstance(returned, dict):
        raise InvalidResult(
            f"handle_action returned a {type(returned).__name__}: return None, or the "
            "handled action, such as {**action, 'result': …}"
        )
    return returned


def handler_properties(
    handled: Document, submitted: Document, client_times: tuple[str, ...]
) -> Document:
    """Drop the properties that the service owns, and restore those that no handler may change."""
    if handled.get("actionStatus") == FAILED:
        raise _abort_for(handled.get("error") or f"the handler returned {FAILED}")
    part = {"@context": submitted["@context"]} if "@context" in submitted else {}
    part.update(handled)
    for name in ADDED_BY_SERVICE + TIMES:
        part.pop(name, None)
    for name in _FIXED + client_times:
        if name in submitted:
            part[name] = submitted[name]
        else:
            part.pop(name, None)
    return part


def _abort_for(error: Any) -> Abort:
    if not isinstance(error, dict):
        return Abort(str(error))
    return Abort(
        str(error.get("description") or error.get("name") or error), error.get("errorCode")
    )


def check_output(handled: Document, action_type: ActionType) -> None:
    if faults := action_type.output_faults(handled):
        raise InvalidResult(f"the result does not fit its schema: {Invalid(*faults).detail}")
