"""Which addresses stay on this machine."""

import ipaddress
from urllib.parse import urlsplit

from actiond.model.problems import SetupError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_broker_url(url: str) -> None:
    """The wire is neither encrypted nor authenticated, so it must not leave the machine."""
    if url.startswith("ipc://"):
        return
    if not url.startswith("tcp://"):
        raise SetupError(f"{url} is not a broker address: write tcp://127.0.0.1:5570 or ipc://PATH")
    if not is_loopback(urlsplit(url).hostname or ""):
        raise SetupError(f"{url} is beyond loopback: use tcp://127.0.0.1:PORT or ipc://PATH")
