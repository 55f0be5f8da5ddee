"""Calls about API keys and the webhook secret."""

from actiond.broker.calls.context import CallContext, handles
from actiond.broker.io.exposure import exposure
from actiond.broker.peers.validation.fields import validate_digest
from actiond.broker.webhook_secret import read_webhook_secret
from actiond.model.errors import RequestError
from actiond.model.json.codec import dumps
from actiond.store.tables.keys import KeyTable
from actiond.wire import calls
from actiond.wire.session import Rejection


@handles
def add_first_key(context: CallContext, call: calls.AddFirstKey) -> calls.Done:
    if reason := exposure(context.state.options):
        context.peer.send(Rejection(f"a gateway off loopback needs API keys, but {reason}"))
    elif not context.store.keys.any_ever():
        manage_keys(context, calls.ManageKeys(add=call.key))
    return calls.Done()


@handles
def manage_keys(context: CallContext, call: calls.ManageKeys) -> calls.Keys:
    if call.add:
        validate_digest("key.digest", call.add.digest)
        if reason := exposure(context.state.options):
            raise RequestError(409, f"no key was made, because {reason}")
    keys = apply_to_keys(context.store.keys, call, context.state.clock.now)
    for listener in context.services.on_keys_change:
        listener()
    return keys


@handles
def get_webhook_secret(context: CallContext, call: calls.GetWebhookSecret) -> calls.Json:
    return calls.Json(dumps(read_webhook_secret(context.store.settings)))


def apply_to_keys(keys: KeyTable, call: calls.ManageKeys, now: float) -> calls.Keys:
    if call.add:
        keys.add(call.add, now)
    elif call.revoke is not None:
        keys.revoke(call.revoke, now)
    return calls.Keys(keys.facts())
