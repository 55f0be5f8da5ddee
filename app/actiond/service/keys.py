"""Reaches the keys of a service, whether or not it runs."""

import time
from contextlib import closing, suppress
from pathlib import Path

from actiond.broker.calls.access import apply_to_keys
from actiond.broker.options import BrokerOptions
from actiond.model.keys import KeyFacts
from actiond.model.problems import SetupError
from actiond.store.database import StoreUnavailable
from actiond.store.keys import KeyTable
from actiond.store.opening import open_database
from actiond.store.sqlite import FILE_NAME, FolderHeld
from actiond.wire import calls
from actiond.wire.addresses import local_url
from actiond.wire.caller import BlockingCaller


def manage_keys(
    call: calls.ManageKeys, data: Path, store: str | None, broker: str | None, curve: str | None
) -> list[KeyFacts]:
    if broker is None and (store or not BrokerOptions(data=data).store_elsewhere_file.exists()):
        if not (call.add or store or (data / FILE_NAME).exists()):
            raise SetupError(f"there is no store in {data}: name the data folder with --data")
        with suppress(FolderHeld), closing(open_database(store, data)) as database:
            try:
                database.lead()
                keys = apply_to_keys(KeyTable(database), call, time.time())
                database.commit()
                return keys.keys
            except StoreUnavailable as reason:
                if not BrokerOptions(data=data).address_file.exists():
                    raise SetupError(f"{reason}: to ask a running broker, use --broker") from None
    if not broker:
        bound, _, own_keys = _address_of_broker(data).partition("\n")
        broker, curve = local_url(bound), own_keys or None
    with closing(BlockingCaller(broker, curve)) as caller:
        return caller.call(call, calls.Keys).keys


def _address_of_broker(data: Path) -> str:
    try:
        return BrokerOptions(data=data).address_file.read_text()
    except FileNotFoundError:
        raise SetupError(f"the broker of {data} is still starting: try again") from None
