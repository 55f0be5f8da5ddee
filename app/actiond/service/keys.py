"""Manages the API keys and the webhook secret of a service, whether or not it runs."""

import json
import time
from collections.abc import Callable
from contextlib import closing, suppress
from os.path import exists
from pathlib import Path
from typing import TypeVar

from actiond.broker.calls.access import apply_to_keys
from actiond.broker.options import BrokerOptions
from actiond.broker.webhook_secret import read_webhook_secret
from actiond.model.errors import SetupError
from actiond.model.json.codec import dumps
from actiond.model.keys import ApiKeyInfo
from actiond.store.database import Database, StoreDamaged, StoreUnavailable
from actiond.store.opening import open_database
from actiond.store.sqlite.database import FILE_NAME, FolderLocked
from actiond.store.tables.keys import KeyTable
from actiond.store.tables.settings import SettingTable
from actiond.wire import calls
from actiond.wire.blocking_client import BlockingBrokerClient
from actiond.wire.transport.addresses import local_url

AnswerT = TypeVar("AnswerT")


def manage_keys(
    call: calls.ManageKeys, data: Path, store: str | None, broker: str | None, curve: str | None
) -> list[ApiKeyInfo]:
    def from_store(database: Database) -> calls.Keys:
        return apply_to_keys(KeyTable(database), call, time.time())

    return _ask(call, calls.Keys, from_store, data, store, broker, curve).keys


def webhook_secret(data: Path, store: str | None, broker: str | None, curve: str | None) -> str:
    def from_store(database: Database) -> calls.Json:
        return calls.Json(dumps(read_webhook_secret(SettingTable(database))))

    answer = _ask(calls.GetWebhookSecret(), calls.Json, from_store, data, store, broker, curve)
    return str(json.loads(answer.text))


def _ask(
    call: calls.Call,
    expected: type[AnswerT],
    from_store: Callable[[Database], AnswerT],
    data: Path,
    store: str | None,
    broker: str | None,
    curve: str | None,
) -> AnswerT:
    """Answer from the store if no broker holds it, and otherwise make the call to the broker."""
    folder = BrokerOptions(data=data)
    if broker is None and (store or not exists(folder.store_elsewhere_file)):
        may_create_store = isinstance(call, calls.ManageKeys) and call.add
        if not (may_create_store or store or exists(data / FILE_NAME)):
            raise SetupError(f"there is no store in {data}: name the data folder with --data")
        with suppress(FolderLocked), closing(open_database(store, data)) as database:
            try:
                database.lead()
                answer = from_store(database)
                database.commit()
                return answer
            except StoreDamaged as damage:
                raise SetupError(f"cannot open the store in {data}: {damage}") from None
            except StoreUnavailable as reason:
                if not exists(folder.address_file):
                    raise SetupError(f"{reason}: to ask a running broker, use --broker") from None
    if not broker:
        bound, _, own_keys = _address_of_broker(data).partition("\n")
        broker, curve = local_url(bound), own_keys or None
    with closing(BlockingBrokerClient(broker, curve)) as client:
        return client.call(call, expected)


def _address_of_broker(data: Path) -> str:
    try:
        return BrokerOptions(data=data).address_file.read_text()
    except FileNotFoundError:
        raise SetupError(f"the broker of {data} is still starting: try again") from None
