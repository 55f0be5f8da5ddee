"""Calls about stored files."""

from actiond.broker.calls.context import CallContext, answers
from actiond.broker.peers.validation.fields import vetted_blob, vetted_text
from actiond.model.errors import RequestError
from actiond.wire import calls


@answers
def add_blob(context: CallContext, call: calls.AddBlob) -> calls.Done:
    context.store.files.add(vetted_blob(call.blob), context.request.owner, context.ledger.clock.now)
    return calls.Done()


@answers
def get_blob(context: CallContext, call: calls.GetBlob) -> calls.FoundBlob:
    files, blob_id = context.store.files, vetted_text("id", call.id)
    in_reach = call.action is None or files.is_used_by(blob_id, context.action(call.action).seq)
    if in_reach and (blob := files.get(blob_id, context.only_owner)):
        return calls.FoundBlob(blob)
    raise RequestError(404, f"no file has the id {blob_id[:200]}")
