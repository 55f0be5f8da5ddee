"""Writes an action as clients see it, by joining text: a body is never parsed again."""

from actiond.model.jsontext import dumps, escaped
from actiond.model.lifecycle import STATUS
from actiond.model.record import Record
from actiond.model.timestamps import timestamp


def joined(body: str, status: str) -> str:
    return f"{body[:-1]},{status}}}"


def status_members(
    record: Record, *, holdup: str = "worker", next_ids: str | None = None, keep: float | None
) -> str:
    """The JSON members that the service adds to a body. `holdup` is why its queue starts none."""
    text = f'"dispatch":{record.dispatch.sent},' if record.dispatch else ""
    text += f'"actionStatus":"{STATUS[record.phase]}"'
    if record.started_at is not None and not record.has_start_time:
        text += f',"startTime":"{timestamp(record.started_at)}"'
    if record.ended_at is not None and not record.has_end_time:
        text += f',"endTime":"{timestamp(record.ended_at)}"'
    if record.error:
        text += f',"error":{record.error}'
    text += (
        f',"execution":{{"id":"{record.id}","url":"/actions/{record.id}",'
        f'"eventsUrl":"/actions/{record.id}/events","queue":"{escaped(record.queue)}",'
        f'"attempt":{record.attempt},"submitTime":"{timestamp(record.submitted_at)}"'
    )
    if record.progress is not None:
        text += f',"progress":{record.progress:g}'
    if record.ended_at is not None:
        if keep is not None:
            text += f',"keptUntil":"{timestamp(record.ended_at + keep)}"'
    elif record.phase != "active":
        text += f',"waitingFor":"{_waiting_for(record, holdup)}"'
        if record.phase == "delayed":
            text += f',"notBefore":"{timestamp(record.ready_at)}"'
    if record.cancel_requested:
        text += ',"cancelRequested":true'
    if record.cancel_refused is not None:
        text += f',"cancelRefused":"{record.cancel_refused}"'
    if record.parent:
        text += f',"parent":"{record.parent}"'
    if next_ids:
        text += f',"next":{next_ids}'
    if record.retry_of:
        text += f',"retryOf":"{record.retry_of}"'
    if record.callback:
        text += f',"callback":{record.callback}'
    return text + "}"


def _waiting_for(record: Record, holdup: str) -> str:
    match record.phase:
        case "blocked":
            return "actions"
        case "delayed":
            return record.delayed_for
        case "parked":
            return "resume" if holdup == "resume" else "limit"
        case "assigned":
            return "worker"
        case _:
            return holdup


def error_json(name: str, description: str) -> str:
    return dumps({"@type": "Error", "name": name, "description": description})
