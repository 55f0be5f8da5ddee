"""Tells who is calling, from a key or a token."""

import time
from urllib.parse import parse_qs

from actiond.gateway.auth.origins import PageGuard
from actiond.gateway.auth.principal import OPERATOR, Principal
from actiond.gateway.auth.proxies import refuse_proxied
from actiond.gateway.auth.tokens import Tokens
from actiond.gateway.options import GatewayOptions
from actiond.model.errors import RequestError
from actiond.model.keys import digest_of
from actiond.wire.calls import Registry
from actiond.wire.transport.addresses import is_loopback


class Access:
    def __init__(self, options: GatewayOptions) -> None:
        self._own_keys = [digest_of(options.api_key.encode())] if options.api_key else []
        self._always_keyed = bool(options.api_key) or not is_loopback(options.host)
        self._callers: dict[str, Principal] = {}
        self._pages = PageGuard(options.cors)
        self.tokens = Tokens("", [])
        self.needs_key = self._always_keyed

    def follow(self, registry: Registry) -> None:
        callers = [Principal(key=digest) for digest in self._own_keys]
        callers += [
            Principal(key.name, key.role == "operator", key.digest) for key in registry.keys
        ]
        self._callers = {caller.key: caller for caller in callers}
        self.tokens = Tokens(registry.secret, callers)
        self.needs_key = self._always_keyed or registry.locked

    def identify(self, headers: dict[bytes, bytes], query: str, http_version: str) -> Principal:
        """Ask only once the registry has arrived: until then, nobody knows of its keys."""
        if not self.needs_key:
            refuse_proxied(headers, http_version)
            self._pages.check(headers)
            return OPERATOR
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer":
            if tokens := parse_qs(query).get("token"):
                return self.tokens.bearer_of(tokens[-1], time.time())
            raise RequestError(401, "send an API key, as the header `Authorization: Bearer KEY`")
        # Looking up the digest, not the key, lets timing tell nothing about any key.
        caller = self._callers.get(digest_of(key.strip()))
        if caller is None:
            raise RequestError(401, "this API key is unknown or revoked")
        return caller

    def still_admits(self, caller: Principal) -> bool:
        return caller.key in self._callers if caller.key else not self.needs_key

    def check_public(self, headers: dict[bytes, bytes]) -> None:
        """For what needs no key. Any site may link to it."""
        if not self.needs_key:
            self._pages.check_names(headers)
