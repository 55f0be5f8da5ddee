"""The secret that signs callbacks when none is given. Every broker of a store has the same one."""

import base64

from actiond.model.errors import RequestError
from actiond.store.tables.settings import SettingTable

_SECRET = "webhook_secret"
_SOURCE = "webhook_secret_source"


def prepare_webhook_secret(settings: SettingTable, *, is_given: bool) -> None:
    """Make the secret, and note whether a given one replaces it. A given one is never stored."""
    settings.random(_SECRET)
    source = "option" if is_given else "store"
    if settings.get(_SOURCE) != source:
        settings.put(_SOURCE, source)


def read_webhook_secret(settings: SettingTable) -> str:
    """Return the secret as Standard Webhooks libraries take it."""
    if settings.get(_SOURCE) == "option":
        raise RequestError(
            409,
            "this service signs callbacks with the secret that it was started with, in "
            "--webhook-secret or ACTIOND_WEBHOOK_SECRET, and does not store that secret",
        )
    return "whsec_" + base64.b64encode(bytes.fromhex(settings.random(_SECRET))).decode()
