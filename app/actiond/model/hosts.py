"""The hosts that the service may call, and how a URL is shown without its secrets."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import idna

from actiond.model.errors import SetupError
from actiond.model.json.codec import Escaped
from actiond.model.text import clipped

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAME = r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*"
_HOST = re.compile(rf"{_NAME}|\[[0-9a-f:.]+\]")
_PATTERN = re.compile(rf"(?:(?:\*\.)?{_NAME}|\[[0-9a-f:.]+\])(?::([1-9][0-9]{{0,4}}))?")
# Parsers differ over a backslash, and over brackets that hold anything but a whole IPv6 address.
_AUTHORITY = re.compile(r"(?:[^\\]*@)?+(?:[^\\\[\]]*|\[[0-9a-fA-F]*:[^\]]*\](?::[0-9]*)?)")
_PORT = re.compile(r"(?=:[0-9]+$)")


def host_pattern(text: str, option: str) -> str:
    """Normalise `host`, `host:port` or `*.example.com` to the form that `matches` takes."""
    host, *port = _PORT.split(text.strip())
    name = host.removeprefix("*.")
    pattern = host.removesuffix(name) + _ascii(name) + "".join(port)
    match = _PATTERN.fullmatch(pattern)
    if not match or int(match[1] or 0) > 65535:
        raise SetupError(
            f"{option} takes a host with no scheme or path, such as example.com, "
            "example.com:8443, *.example.com or [::1]:8000"
        )
    return pattern


def host_and_port(url: str) -> Escaped | None:
    """Return the `host:port` of a URL, or None unless it is an unambiguous HTTP URL."""
    try:
        parts = urlsplit(url)
        name, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    host = f"[{name}]" if ":" in name else _ascii(name)
    is_plain = url.isprintable() and url[:1] != " " and _AUTHORITY.fullmatch(parts.netloc)
    if parts.scheme not in _DEFAULT_PORTS or port == 0 or not (is_plain and _HOST.fullmatch(host)):
        return None
    return Escaped(f"{host}:{port or _DEFAULT_PORTS[parts.scheme]}")


def matches(pattern: str, receiver: str) -> bool:
    forms = (receiver, receiver.rpartition(":")[0])
    if pattern.startswith("*."):
        return any(form.endswith(pattern[1:]) for form in forms)
    return pattern in forms


def host_fault(url: str, allowed: Iterable[str]) -> str | None:
    """Return why the service must not call `url`, or None if it may."""
    receiver = host_and_port(url)
    if receiver is None:
        return "it is not an http:// or https:// URL with a valid host"
    if any(matches(pattern, receiver) for pattern in allowed):
        return None
    host = clipped(receiver, 300)
    return f"the host of {shown(url)} is not allowed: start the service with --allow-host {host}"


def shown(url: str) -> str:
    """Return an HTTP URL without its userinfo, query and fragment, which may hold secrets."""
    parts = urlsplit(url)
    return clipped(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}", 300)


def _ascii(name: str) -> str:
    """Encode a host as httpx does. Python's own codec would turn straße.de into strasse.de."""
    try:
        name = name.lower() if name.isascii() else idna.encode(name.lower()).decode()
        return name.removesuffix(".").encode("idna").decode()  # This checks each label's length.
    except UnicodeError:
        return ""
