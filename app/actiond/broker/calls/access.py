"""Calls about API keys."""

from actiond.broker.calls.caller import Caller, answers
from actiond.wire import calls


@answers
def add_first_key(caller: Caller, call: calls.AddFirstKey) -> calls.KeyAdded:
    key, keys = call.key, caller.store.keys
    if not keys.any_ever():
        keys.add(key.digest, key.name, key.role, caller.ledger.clock.now)
        caller.parts.send_registry()
    return calls.KeyAdded(any(digest == key.digest for _, _, digest in keys.valid()))
