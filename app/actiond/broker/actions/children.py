"""Queues the actions that an attempt asked for with `then`."""

import json
from contextlib import suppress
from functools import cache

import structlog

from actiond.broker.actions.batch import Sender
from actiond.broker.actions.intake import Intake
from actiond.model.action.forwarding import remote_target
from actiond.model.action.ids import iri_for, new_id
from actiond.model.action.record import Record
from actiond.model.action.rendering import error_json
from actiond.model.action.secret_inputs import mask, redacted, secrets_in
from actiond.model.action.submission import Submission
from actiond.model.admission.admit import admit
from actiond.model.errors import FieldError, Invalid, RequestError
from actiond.model.hosts import host_fault, receiver_of
from actiond.model.jsonld import OWNED, PLAIN_ACTION, as_list, bare, open_action
from actiond.model.jsontext import MAX_INDEX_TEXT, Document, dumps, escaped, index_text, unescaped
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.built_in import BUILT_IN, FORWARD_QUEUE, UNKNOWN_QUEUE
from actiond.wire.work import Ended

REFUSED = "refused"  # This stands for the digest of a next action that was never admitted.

_SERVICE_OWNED = (*OWNED, "dispatch")

log = structlog.get_logger()


def queue_next_actions(intake: Intake, parent: Record, ended: Ended) -> None:
    if not ended.next_actions:
        return
    actions = intake.ledger.store.actions
    agent = json.loads(actions.body(parent)).get("agent")
    inherited = {} if agent is None else {"agent": agent}
    trace = ended.trace or parent.trace
    sender = Sender(parent.owner, operator=False, parent=parent.iri, trace=trace, internal=True)
    next_ids = json.loads(actions.next_ids(parent) or "[]")
    for text in ended.next_actions:
        try:
            iri = _queue(intake, sender, _following(parent, inherited | json.loads(text)))
        except RequestError as refusal:
            document = redacted(inherited | json.loads(text), ended.secrets)
            iri = _record_as_failed(intake, sender, parent, document, refusal, ended.secrets)
        else:
            if parent.refused_ids:
                parent.refused_ids.pop(iri, None)
        next_ids.append(unescaped(iri))
    actions.set_next_ids(parent, dumps(list(dict.fromkeys(next_ids))))


def as_recorded(parent: Record, iris: tuple[str, ...]) -> tuple[str, ...]:
    """Replace each `@id` that `ctx.then` returned, but which belongs to some other action."""
    refused = parent.refused_ids
    return tuple(refused.get(iri, iri) for iri in iris) if refused else iris


def _following(parent: Record, document: Document) -> Document:
    """Make a next action wait for a refused sibling, and not for the holder of its `@id`."""
    dispatch = document.get("dispatch")
    if parent.refused_ids and isinstance(dispatch, dict) and dispatch.get("after"):
        after = tuple(escaped(str(bare(each))) for each in as_list(dispatch["after"]))
        dispatch["after"] = [unescaped(iri) for iri in as_recorded(parent, after)]
    return document


def _queue(intake: Intake, sender: Sender, document: Document) -> str:
    submission = _to_forward(intake, document) or intake.admitted(document)
    intake.accept(intake.check(sender, [submission], [""]))
    return submission.iri


def _to_forward(intake: Intake, document: Document) -> Submission | None:
    """If no queue here takes it, and its target is elsewhere."""
    with suppress(Invalid):
        intake.ledger.queues.catalog.type_for(document)
        return None
    if (target := remote_target(document)) is None:
        return None
    limits = intake.ledger.options.limits
    if fault := host_fault(target.url, limits.allow_host):
        raise Invalid(FieldError("/target", fault))
    action, spelling = open_action(document)
    typed = document if spelling.types(action) else document | {"@type": PLAIN_ACTION}
    submission = admit(typed, _forwarded_type(), action_id=new_id(), limits=limits)
    submission.key = receiver_of(target.url)
    return submission


@cache
def _forwarded_type() -> ActionType:
    return ActionType(BUILT_IN[FORWARD_QUEUE])


def _record_as_failed(
    intake: Intake,
    sender: Sender,
    parent: Record,
    document: Document,
    refusal: RequestError,
    secrets: tuple[str, ...],
) -> str:
    """No client is there to hear the refusal, so it is logged, and stored as a Failed action."""
    action_id, wanted = new_id(), document.get("@id")
    iri = escaped(wanted) if isinstance(wanted, str) else ""
    if not 0 < len(iri) <= MAX_INDEX_TEXT or intake.ledger.store.find(iri, sender.owner, False):
        parent.refused_ids = (parent.refused_ids or {}) | {iri: iri_for(action_id)}
        iri = iri_for(action_id)
    queue, type_name = UNKNOWN_QUEUE, bare(document.get("@type"))
    with suppress(Invalid):
        action_type = intake.ledger.queues.catalog.type_for(document)
        queue, type_name = action_type.name, None
        mask(document, secrets_in(document, action_type.parameters))
    kept = {key: value for key, value in document.items() if key not in _SERVICE_OWNED}
    if refusal.status == 413:
        kept = {"@type": "Action"}
    body = dumps({"@context": "https://schema.org", **kept, "@id": unescaped(iri)})
    submission = Submission(
        action_id,
        iri,
        queue,
        body,
        digest=REFUSED,
        type=index_text(type_name) if isinstance(type_name, str) else None,
        has_start_time="startTime" in kept,
        has_end_time="endTime" in kept,
    )
    record, reason = intake.add(sender, submission), redacted(refusal.detail, secrets)
    log.error("a next action was refused", action=record.id, parent=parent.id, reason=reason)
    intake.ledger.finish(record, "failed", error_json("InvalidInput", reason))
    return iri
