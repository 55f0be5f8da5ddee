"""Calls about events."""

from actiond.broker.calls.caller import LARGEST_ID, Caller, answers
from actiond.broker.reads import EventRead
from actiond.model.lifecycle import FINAL
from actiond.model.problems import Refused
from actiond.wire import calls


@answers
def watch(caller: Caller, call: calls.Watch) -> calls.Watching:
    watching = calls.Watching(caller.store.last_event, caller.store.forgotten_event)
    if call.filter.action is not None:
        record = caller.action(call.filter.action)
        watching.action = record.id
        watching.final = record.last_event if record.phase in FINAL else None
    caller.ledger.feed.watch((caller.peer, call.topic), caller.selection(call.filter))
    return watching


@answers
def read_events(caller: Caller, call: calls.ReadEvents) -> None:
    if call.filter.action is not None:
        caller.action(call.filter.action)
    caller.answer_from(EventRead(caller.selection(call.filter), min(call.after, LARGEST_ID)))


@answers
def find_by_event(caller: Caller, call: calls.FindByEvent) -> calls.Actions:
    event = caller.store.events.get(min(call.event, LARGEST_ID))
    record = caller.store.actions.by_seq(event.action) if event else None
    if record is None or caller.only_owner not in (None, record.owner):
        raise Refused(404, f"no stored event has the id {call.event}")
    return calls.Actions([caller.ledger.view(record)])
