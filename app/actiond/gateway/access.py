"""Tells who is calling, from a key or a token."""

import time
from urllib.parse import parse_qs

from actiond.gateway.caller import OPERATOR, Caller
from actiond.gateway.options import GatewayOptions
from actiond.gateway.proxies import refuse_proxied
from actiond.gateway.tokens import Tokens
from actiond.gateway.web_pages import PageGuard
from actiond.model.keys import digest_of
from actiond.model.problems import Refused
from actiond.wire.addresses import is_loopback
from actiond.wire.calls import Registry


class Access:
    def __init__(self, options: GatewayOptions) -> None:
        self._own_keys = [digest_of(options.api_key.encode())] if options.api_key else []
        self._always_keyed = bool(options.api_key) or not is_loopback(options.host)
        self._callers: dict[str, Caller] = {}
        self._pages = PageGuard(options.cors)
        self.tokens = Tokens("", [])
        self.needs_key = self._always_keyed

    def follow(self, registry: Registry) -> None:
        callers = [Caller(key=digest) for digest in self._own_keys]
        callers += [Caller(key.name, key.role == "operator", key.digest) for key in registry.keys]
        self._callers = {caller.key: caller for caller in callers}
        self.tokens = Tokens(registry.secret, callers)
        self.needs_key = self._always_keyed or registry.locked

    def identify(self, headers: dict[bytes, bytes], query: str, http_version: str) -> Caller:
        """Ask only once the registry has arrived: until then, nobody knows of its keys."""
        if not self.needs_key:
            refuse_proxied(headers, http_version)
            self._pages.check(headers)
            return OPERATOR
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer":
            if tokens := parse_qs(query).get("token"):
                return self.tokens.bearer_of(tokens[-1], time.time())
            raise Refused(401, "send an API key, as the header `Authorization: Bearer KEY`")
        # Looking up the digest, not the key, lets timing tell nothing about any key.
        caller = self._callers.get(digest_of(key.strip()))
        if caller is None:
            raise Refused(401, "this API key is unknown or revoked")
        return caller

    def still_admits(self, caller: Caller) -> bool:
        return caller.key in self._callers if caller.key else not self.needs_key

    def check_public(self, headers: dict[bytes, bytes]) -> None:
        """For what needs no key. Any site may link to it."""
        if not self.needs_key:
            self._pages.check_names(headers)
