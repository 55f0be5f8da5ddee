"""The delivery workers' settings. They hold secrets, so they are never passed in `argv`."""

import base64
import os
import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from actiond.model.errors import SetupError
from actiond.model.hosts import host_pattern, matches

_VARIABLE = "ACTIOND_DELIVERY_SETTINGS"  # Only the delivery pool has this variable.
_API_KEY = re.compile(r"[!-~]+")


class Settings(Struct, frozen=True):
    allow_host: tuple[str, ...] = ()
    webhook_secret: bytes | None = None
    forward_keys: dict[str, str] = {}
    broker: str = ""  # The broker supplies the webhook secret if none was given.
    curve: str | None = None  # the path of a CURVE key file

    def __repr__(self) -> str:
        return f"Settings(allow_host={self.allow_host})"

    def key_for(self, receiver: str) -> str | None:
        """Return the receiver's API key, preferring an entry for `host:port` to one for `host`."""
        hosts = [host for host in self.forward_keys if matches(host, receiver)]
        return self.forward_keys[max(hosts, key=len)] if hosts else None

    def as_environment(self) -> dict[str, str]:
        return {_VARIABLE: msgspec.json.encode(self).decode()}


def inherited_settings() -> Settings:
    return msgspec.json.decode(os.environ[_VARIABLE], type=Settings)


def parse_settings(
    allow_host: tuple[str, ...], webhook_secret: str | None, forward_keys: Iterable[str]
) -> Settings:
    """Parse the command's options. Errors never quote the values, which may be secret."""
    secret = _secret(webhook_secret.strip()) if webhook_secret else None
    return Settings(allow_host, secret, dict(map(_forward_key, forward_keys)))


def _secret(text: str) -> bytes:
    digits = text.removeprefix("whsec_").rstrip("=")
    try:
        secret = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        secret = b""
    if not secret:
        raise SetupError(
            "--webhook-secret must be whsec_ and then base64; "
            "make one with: echo whsec_$(openssl rand -base64 32)"
        )
    return secret


def _forward_key(text: str) -> tuple[str, str]:
    host, _, api_key = text.partition("=")
    if not _API_KEY.fullmatch(api_key.strip()) or "*" in host:
        raise SetupError("--forward-key takes HOST=KEY: one host, and a key of printable ASCII")
    return host_pattern(host, "--forward-key"), api_key.strip()
