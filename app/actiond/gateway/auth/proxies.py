"""Refuses a request that came through a reverse proxy, for a service that has no API key.

Such a service trusts every local caller, and a proxy makes every visitor look local.
"""

import re

from actiond.model.errors import RequestError
from actiond.wire.transport.addresses import is_loopback

_FORWARDED_FOR = re.compile(r"(?:^|;)\s*for=([^;]*)", re.IGNORECASE)
_WITH_PORT = re.compile(r"\[(.*)\](?::\w+)?|([^:]*):\w+")


def refuse_proxied(headers: dict[bytes, bytes], http_version: str) -> None:
    if sign := _proxy_evidence(headers, http_version):
        raise RequestError(
            403,
            f"this request seems to come through a proxy ({sign}), and this service has no API "
            "key, so it answers local programs only. Set ACTIOND_API_KEY, and send that key",
        )


def _proxy_evidence(headers: dict[bytes, bytes], http_version: str) -> str | None:
    if http_version == "1.0":  # nginx's default `proxy_pass` gives no other sign.
        return "it uses HTTP/1.0"
    if b"via" in headers:
        return "it has a Via header"
    for name in (b"forwarded", b"x-forwarded-for", b"x-real-ip"):
        if name in headers:
            hops = headers[name].decode("latin-1").split(",")
            if name == b"forwarded":
                hops = [found[1] if (found := _FORWARDED_FOR.search(hop)) else "" for hop in hops]
            if not all(map(_is_local, hops)):
                return f"its {name.decode()} header names a client that is not on loopback"
    return None


def _is_local(client: str) -> bool:
    """A client that the proxy hides, as in `for=unknown`, is not known to be local."""
    address = client.strip().strip('"')
    if found := _WITH_PORT.fullmatch(address):
        address = found[1] or found[2] or ""
    return is_loopback(address.removeprefix("::ffff:"))
