"""Calls about API keys and the webhook secret."""

from actiond.broker.calls.caller import Caller, answers
from actiond.broker.exposure import exposure
from actiond.broker.vetting.fields import vet_digest
from actiond.broker.webhook_secret import read_webhook_secret
from actiond.model.jsontext import dumps
from actiond.model.problems import Refused
from actiond.store.keys import KeyTable
from actiond.wire import calls
from actiond.wire.session import Rejection


@answers
def add_first_key(caller: Caller, call: calls.AddFirstKey) -> calls.Done:
    if reason := exposure(caller.ledger.options):
        caller.peer.send(Rejection(f"a gateway off loopback needs API keys, but {reason}"))
    elif not caller.store.keys.any_ever():
        manage_keys(caller, calls.ManageKeys(add=call.key))
    return calls.Done()


@answers
def manage_keys(caller: Caller, call: calls.ManageKeys) -> calls.Keys:
    if call.add:
        vet_digest("key.digest", call.add.digest)
        if reason := exposure(caller.ledger.options):
            raise Refused(409, f"no key was made, because {reason}")
    keys = apply_to_keys(caller.store.keys, call, caller.ledger.clock.now)
    caller.parts.send_registry()
    return keys


@answers
def get_webhook_secret(caller: Caller, call: calls.GetWebhookSecret) -> calls.Json:
    return calls.Json(dumps(read_webhook_secret(caller.store.settings)))


def apply_to_keys(keys: KeyTable, call: calls.ManageKeys, now: float) -> calls.Keys:
    if call.add:
        keys.add(call.add, now)
    elif call.revoke is not None:
        keys.revoke(call.revoke, now)
    return calls.Keys(keys.facts())
