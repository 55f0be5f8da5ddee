"""Queues the actions that an attempt asked for with `then`."""

import json
from contextlib import suppress
from functools import cache

from actiond.broker.batch import Sender
from actiond.broker.intake import Intake
from actiond.model.action_type import ActionType
from actiond.model.admission import admit
from actiond.model.built_in import BUILT_IN, FORWARD_QUEUE
from actiond.model.forwarding import remote_target
from actiond.model.hosts import host_fault, receiver_of
from actiond.model.ids import iri_for, new_id
from actiond.model.jsontext import MAX_INDEX_TEXT, Document, dumps, escaped, unescaped
from actiond.model.problems import Fault, Invalid, Refused
from actiond.model.record import Record
from actiond.model.rendering import error_json
from actiond.model.spellings import OWNED, PLAIN_ACTION, open_action
from actiond.model.submission import Submission
from actiond.wire.work import Ended

_SERVICE_OWNED = (*OWNED, "dispatch")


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
            iri = _queue(intake, sender, inherited | json.loads(text))
        except Refused as refusal:
            document = inherited | json.loads(text)
            iri = _record_as_failed(intake, sender, parent.queue, document, refusal)
        next_ids.append(unescaped(iri))
    actions.set_next_ids(parent, dumps(list(dict.fromkeys(next_ids))))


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
        raise Invalid(Fault("/target", fault))
    action, spelling = open_action(document)
    typed = document if spelling.types(action) else document | {"@type": PLAIN_ACTION}
    submission = admit(typed, _forwarded_type(), action_id=new_id(), limits=limits)
    submission.key = receiver_of(target.url)
    return submission


@cache
def _forwarded_type() -> ActionType:
    return ActionType(BUILT_IN[FORWARD_QUEUE])


def _record_as_failed(
    intake: Intake, sender: Sender, queue: str, document: Document, refusal: Refused
) -> str:
    """Nobody is there to hear a refusal, so it is kept where the parent's watchers will look."""
    action_id, wanted = new_id(), document.get("@id")
    iri = escaped(wanted) if isinstance(wanted, str) else ""
    if not 0 < len(iri) <= MAX_INDEX_TEXT or intake.ledger.store.find(iri, sender.owner, False):
        iri = iri_for(action_id)
    kept = {key: value for key, value in document.items() if key not in _SERVICE_OWNED}
    if refusal.status == 413:
        kept = {"@type": "Action"}
    body = dumps({"@context": "https://schema.org", **kept, "@id": unescaped(iri)})
    submission = Submission(
        action_id,
        iri,
        queue,
        body,
        digest="refused",
        has_start_time="startTime" in kept,
        has_end_time="endTime" in kept,
    )
    record = intake.add(sender, submission)
    intake.ledger.finish(record, "failed", error_json("InvalidInput", refusal.detail))
    return iri
