"""Keeps a service that has API keys off sockets that any local user can connect to.

The wire asks for no API key: a peer has an operator's rights, and a subscriber reads all events.
"""

from contextlib import suppress

from actiond.broker.options import BrokerOptions
from actiond.model.errors import SetupError
from actiond.store.database import Database, StoreDamaged, StoreUnavailable
from actiond.store.tables.keys import KeyTable
from actiond.wire.transport.addresses import is_open_to_local_users


def exposure(options: BrokerOptions) -> str | None:
    """Say which socket would bypass API keys, and how to secure it, if there is one."""
    for option, url, harm in (
        ("--bind", options.bind, "act as an operator"),
        ("--publish", options.publish, "read every owner's events"),
    ):
        if url and is_open_to_local_users(url, secured=options.curve is not None):
            return (
                f"any local user could {harm} at {url}, with no API key. Start the broker with "
                f"{option} ipc://PATH, or run `actiond curve FOLDER` and give it --curve "
                "FOLDER/broker.key and its peers --curve FOLDER/peer.key"
            )
    return None


def check_exposure(options: BrokerOptions, keys: KeyTable | None) -> None:
    if reason := exposure(options):
        if options.has_api_key:
            raise SetupError(f"ACTIOND_API_KEY or --api-key is set, but {reason}")
        if keys and keys.any_ever():
            raise SetupError(f"the store has API keys, but {reason}")


def check_exposure_before_binding(options: BrokerOptions, database: Database) -> None:
    """A PostgreSQL store may have no tables yet, so its keys are checked when the broker leads."""
    with suppress(StoreDamaged, StoreUnavailable):  # The attempt to lead reports these.
        check_exposure(options, None if options.store else KeyTable(database))
