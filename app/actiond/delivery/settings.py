"""What the delivery workers are told. It holds secrets, so it is never an argument."""

import base64
import os
import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from actiond.model.errors import SetupError
from actiond.model.hosts import host_pattern, matches

_VARIABLE = "ACTIOND_DELIVERY_SETTINGS"  # set for the delivery pool alone
_KEY = re.compile(r"[!-~]+")


class Settings(Struct, frozen=True):
    allow_host: tuple[str, ...] = ()
    webhook_secret: bytes | None = None
    forward_keys: dict[str, str] = {}
    broker: str = ""  # asked for the store's webhook secret, if none was given
    curve: str | None = None  # a key file

    def __repr__(self) -> str:
        return f"Settings(allow_host={self.allow_host})"

    def key_for(self, receiver: str) -> str | None:
        """That of `host:port`, before that of `host`."""
        hosts = [host for host in self.forward_keys if matches(host, receiver)]
        return self.forward_keys[max(hosts, key=len)] if hosts else None

    def as_environment(self) -> dict[str, str]:
        return {_VARIABLE: msgspec.json.encode(self).decode()}


def inherited_settings() -> Settings:
    return msgspec.json.decode(os.environ[_VARIABLE], type=Settings)


def parse_settings(
    allow_host: tuple[str, ...], webhook_secret: str | None, forward_keys: Iterable[str]
) -> Settings:
    """From the options. No message repeats what was given."""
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
    host, _, key = text.partition("=")
    if not _KEY.fullmatch(key.strip()) or "*" in host:
        raise SetupError("--forward-key takes HOST=KEY: one host, and a key of printable ASCII")
    return host_pattern(host, "--forward-key"), key.strip()
