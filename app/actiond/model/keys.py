"""API keys. Only their digests are kept."""

import hashlib
import re
import secrets
from typing import Literal

from msgspec import Struct

from actiond.model.errors import RequestError

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,99}")


class Key(Struct, frozen=True):
    name: str  # This name owns the actions that the API key submits.
    role: Literal["operator", "client"]
    digest: str


class ApiKeyInfo(Struct, omit_defaults=True, rename="camel"):
    id: str  # the start of its digest
    name: str
    role: str
    created_at: str
    revoked_at: str | None = None


def new_secret() -> str:
    return f"actiond_{secrets.token_urlsafe(32)}"


def digest_of(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def check_key_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise RequestError(
            422, f"{name[:100]!r} cannot name a key: use up to 100 of a-z, A-Z, 0-9 and _ . @ -"
        )
