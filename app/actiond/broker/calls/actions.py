"""Calls about actions."""

import re

from actiond.broker import amending
from actiond.broker.calls.caller import LARGEST_ID, Caller, answers
from actiond.broker.intake import Accepted
from actiond.broker.manual_retry import ManualRetry
from actiond.broker.reads import ListRead
from actiond.broker.rules.retention import Retention
from actiond.broker.vetting.fields import Unfit, parsed
from actiond.model.ids import iri_for
from actiond.model.jsontext import parse_body
from actiond.model.lifecycle import FINAL
from actiond.model.policy import MAX_COUNT
from actiond.model.problems import Fault, Invalid, Refused
from actiond.model.record import Record
from actiond.model.submission import Submission
from actiond.wire import calls

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@answers
def submit(caller: Caller, call: calls.Submit) -> calls.Actions:
    if call.cancels:
        return _submit_and_cancel(caller, call, call.cancels)
    count = len(call.items)
    places = [f"/{index}" for index in range(count)] if call.batch else [""] * count
    return calls.Actions(_accept(caller, call, call.items, places))


def _accept(
    caller: Caller, call: calls.Submit, submissions: list[Submission], places: list[str]
) -> list[calls.ActionView]:
    intake, sender = caller.parts.intake, caller.sender()
    sender.uploads, sender.trace, sender.first_try = call.uploads, call.trace, call.first_try
    accepted = intake.accept(intake.check(sender, submissions, places))
    return [_view(caller, each) for each in accepted]


def _submit_and_cancel(
    caller: Caller, call: calls.Submit, cancels: dict[int, calls.CancelOrSubmit]
) -> calls.Actions:
    stopping, items = caller.parts.stopping, iter(call.items)
    submissions, places = [], []
    to_cancel: dict[int, Record] = {}
    for index in range(len(call.items) + len(cancels)):
        place = f"/{index}" if call.batch else ""
        cancel = cancels.get(index)
        if cancel and (record := caller.find(cancel.object)):
            stopping.check_cancelable(record)
            to_cancel[index] = record
        elif submission := (cancel.submission if cancel else next(items)):
            submissions.append(submission)
            places.append(place)
        elif cancel:
            unknown = Fault(f"{place}/object", f"no action has the @id {cancel.object[:200]}")
            faults = cancel.refusal.faults if cancel.refusal else ()
            raise Refused(422, unknown.detail, [unknown, *faults])
    views = _accept(caller, call, submissions, places)
    for index, record in to_cancel.items():
        stopping.cancel(record)
        views.insert(index, caller.ledger.view(record))
    return calls.Actions(views)


@answers
def submit_json(caller: Caller, call: calls.SubmitJson) -> calls.Actions:
    intake, limits, raw = caller.parts.intake, caller.ledger.options.limits, call.action.encode()
    if len(raw) > limits.max_action_size:
        raise Refused(413, f"the action has more bytes than {limits.describe('max_action_size')}")
    submission = intake.admitted(parse_body(raw, limits))
    if submission.iri == iri_for(submission.id):
        raise Invalid(Fault("/@id", "is required, so that a resent request makes no second action"))
    (accepted,) = intake.accept(intake.check(caller.sender(), [submission], [""]))
    return calls.Actions([_view(caller, accepted)])


def _view(caller: Caller, accepted: Accepted) -> calls.ActionView:
    view = caller.ledger.view(accepted.record, accepted.status)
    view.duplicate = accepted.duplicate
    return view


@answers
def get(caller: Caller, call: calls.Get) -> calls.Actions | None:
    ledger, record = caller.ledger, caller.action(call.action)
    if record.phase in FINAL or not call.wait > 0:
        return calls.Actions([ledger.view(record)])
    seq = record.seq

    def answer() -> None:
        if latest := caller.store.actions.by_seq(seq):
            caller.answer(calls.Actions([ledger.view(latest)]))

    ledger.waiters.add(seq, ledger.clock.now + call.wait, answer)
    return None


@answers
def list_actions(caller: Caller, call: calls.ListActions) -> None:
    if not 1 <= call.limit <= MAX_COUNT:
        raise Unfit(f"limit must be from 1 to {MAX_COUNT}, not {call.limit}")
    ledger = caller.ledger
    holdups = {name: ledger.holdup(queue) for name, queue in ledger.queues.by_name.items()}
    before = LARGEST_ID if call.before is None else min(call.before, LARGEST_ID)
    selection = caller.selection(call.filter)
    caller.answer_from(ListRead(selection, before, call.limit, holdups, ledger.options.keep))


@answers
def cancel(caller: Caller, call: calls.Cancel) -> calls.Actions:
    record = caller.action(call.action)
    caller.parts.stopping.check_cancelable(record)
    caller.parts.stopping.cancel(record, call.force)
    return calls.Actions([caller.ledger.view(record)])


@answers
def retry(caller: Caller, call: calls.Retry) -> calls.Actions:
    record = caller.action(call.action)
    if not _UUID.fullmatch(call.copy_id):
        raise Unfit("copy_id must be a UUID in lower case")
    changes = parsed("changes", call.changes, dict)
    copy = ManualRetry(caller.parts.intake).retry(
        record, call.copy_id, caller.sender(), changes, fresh=call.fresh
    )
    return calls.Actions([_view(caller, copy)])


@answers
def change_dispatch(caller: Caller, call: calls.ChangeDispatch) -> calls.Actions:
    record = caller.action(call.action)
    changes = parsed("changes", call.changes, dict)
    amending.change_dispatch(caller.ledger, record, changes, caller.sender())
    return calls.Actions([caller.ledger.view(record)])


@answers
def delete(caller: Caller, call: calls.Delete) -> calls.Done:
    caller.ledger.rule(Retention).delete(caller.action(call.action))
    return calls.Done()
