"""Calls about stored files."""

from actiond.broker.calls.context import CallContext, handles
from actiond.broker.peers.validation.fields import valid_blob, valid_text
from actiond.model.errors import RequestError
from actiond.wire import calls


@handles
def add_blob(context: CallContext, call: calls.AddBlob) -> calls.Done:
    context.store.files.add(valid_blob(call.blob), context.request.owner, context.state.clock.now)
    return calls.Done()


@handles
def get_blob(context: CallContext, call: calls.GetBlob) -> calls.FoundBlob:
    files, blob_id = context.store.files, valid_text("id", call.id)
    in_reach = call.action is None or files.is_used_by(blob_id, context.action(call.action).seq)
    if in_reach and (blob := files.get(blob_id, context.only_owner)):
        return calls.FoundBlob(blob)
    raise RequestError(404, f"no file has the id {blob_id[:200]}")
