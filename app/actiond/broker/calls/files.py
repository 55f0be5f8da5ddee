"""Calls about stored files."""

from actiond.broker.calls.caller import Caller, answers
from actiond.model.problems import Refused
from actiond.wire import calls


@answers
def add_blob(caller: Caller, call: calls.AddBlob) -> calls.Done:
    caller.store.files.add(call.blob, caller.request.owner, caller.ledger.clock.now)
    return calls.Done()


@answers
def get_blob(caller: Caller, call: calls.GetBlob) -> calls.FoundBlob:
    files = caller.store.files
    in_reach = call.action is None or files.is_used_by(call.id, caller.action(call.action).seq)
    if in_reach and (blob := files.get(call.id, caller.only_owner)):
        return calls.FoundBlob(blob)
    raise Refused(404, f"no file has the id {call.id[:200]}")
