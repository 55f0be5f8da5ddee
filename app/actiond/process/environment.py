"""The variables that a child process inherits."""

import os

_SECRETS = ("ACTIOND_API_KEY", "ACTIOND_WEBHOOK_SECRET", "ACTIOND_FORWARD_KEY", "ACTIOND_STORE")


def without_secrets() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _SECRETS}


def has_secrets() -> bool:
    return any(map(os.environ.get, _SECRETS))


def has_api_key() -> bool:
    return bool(os.environ.get("ACTIOND_API_KEY", "").strip())
