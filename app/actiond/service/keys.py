"""Reaches the keys of a service, whether or not it runs."""

import time
from contextlib import closing
from pathlib import Path

from actiond.broker.calls.access import apply_to_keys
from actiond.broker.options import BrokerOptions
from actiond.model.keys import KeyFacts
from actiond.model.problems import SetupError
from actiond.store.keys import KeyTable
from actiond.store.sqlite import FILE_NAME, FolderHeld, SqliteDatabase
from actiond.wire import calls
from actiond.wire.caller import BlockingCaller


def manage_keys(call: calls.ManageKeys, data: Path, broker: str | None) -> list[KeyFacts]:
    if broker is None:
        if not (call.add or (data / FILE_NAME).exists()):
            raise SetupError(f"there is no store in {data}: name the data folder with --data")
        try:
            with closing(SqliteDatabase.open(data)) as database:
                keys = apply_to_keys(KeyTable(database), call, time.time())
                database.commit()
                return keys.keys
        except FolderHeld:
            broker = _address_of_broker(data)
    with closing(BlockingCaller(broker)) as caller:
        return caller.call(call, calls.Keys).keys


def _address_of_broker(data: Path) -> str:
    try:
        return BrokerOptions(data=data).address_file.read_text()
    except FileNotFoundError:
        raise SetupError(f"the broker of {data} is still starting: try again") from None
