"""Who is calling, and whether they may."""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from actiond.gateway.options import GatewayOptions
from actiond.model.problems import Refused
from actiond.wire.addresses import is_loopback
from actiond.wire.calls import Registry

_HOST = re.compile(rb"(?:\[([^\]]*)\]|([^:]*))(?::\d*)?")
_NO_KEYS = "this service has no API key, so it answers local programs and its own pages only"


class Caller(NamedTuple):
    owner: str = ""
    operator: bool = True


OPERATOR = Caller()


def digest_of(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


class Access:
    def __init__(self, options: GatewayOptions) -> None:
        self._own_keys = [digest_of(options.api_key.encode())] if options.api_key else []
        self._always_keyed = bool(options.api_key) or not is_loopback(options.host)
        self._callers: dict[str, Caller] = {}
        self.needs_key = self._always_keyed

    def follow(self, registry: Registry) -> None:
        digests = [*self._own_keys, *(key.digest for key in registry.keys)]
        self._callers = dict.fromkeys(digests, OPERATOR)
        self.needs_key = self._always_keyed or registry.locked

    def identify(self, headers: dict[bytes, bytes]) -> Caller:
        """Ask only once the registry has arrived: until then, nobody knows of its keys."""
        if not self.needs_key:
            _refuse_web_pages(headers)
            return OPERATOR
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer":
            raise Refused(401, "send an API key, as the header `Authorization: Bearer KEY`")
        # Looking up the digest, not the key, lets timing tell nothing about any key.
        caller = self._callers.get(digest_of(key.strip()))
        if caller is None:
            raise Refused(401, "this API key is unknown or revoked")
        return caller

    def check_public(self, headers: dict[bytes, bytes]) -> None:
        """For what needs no key. Any site may link to it."""
        if not self.needs_key:
            _refuse_foreign_names(headers)


def _refuse_web_pages(headers: dict[bytes, bytes]) -> None:
    _refuse_foreign_names(headers)
    if headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin"):
        raise Refused(403, f"another site made this request (Sec-Fetch-Site): {_NO_KEYS}")


def _refuse_foreign_names(headers: dict[bytes, bytes]) -> None:
    host = headers.get(b"host", b"localhost")
    if not _names_this_machine(host):
        raise Refused(
            403,
            f"the Host header is not localhost or a loopback address: {_NO_KEYS}. "
            "Set ACTIOND_API_KEY to serve other names",
        )
    origin = headers.get(b"origin")
    if origin is not None and origin.lower().partition(b"://")[2] != host.lower():
        raise Refused(403, f"the Origin header names another site: {_NO_KEYS}")


@lru_cache(maxsize=16)
def _names_this_machine(host: bytes) -> bool:
    match = _HOST.fullmatch(host)
    return match is not None and is_loopback((match[1] or match[2] or b"").decode("latin-1"))
