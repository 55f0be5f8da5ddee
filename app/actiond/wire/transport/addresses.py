"""Checks ZeroMQ addresses: that they are safe to use, and that an IPC path is usable."""

import ipaddress
import os
import socket
from pathlib import Path

import zmq

from actiond.model.errors import SetupError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def uses_curve(url: str) -> bool:
    """Return whether CURVE keys apply to `url`. An IPC socket relies on file permissions."""
    return url.startswith("tcp://")


def check_url(url: str, *, secured: bool) -> None:
    """Refuse a malformed URL, or one beyond loopback without CURVE, which anyone could use."""
    if url.startswith("ipc://"):
        limit = zmq.IPC_PATH_MAX_LEN
        if len(os.fsencode(url.removeprefix("ipc://"))) > limit:
            raise SetupError(f"{url} is too long: a socket's path may have {limit} bytes at most")
        return
    if not url.startswith("tcp://"):
        raise SetupError(f"{url} is not a ZeroMQ address: write tcp://127.0.0.1:5570 or ipc://PATH")
    host = url.removeprefix("tcp://").rpartition(":")[0].strip("[]")
    if not host:
        raise SetupError(f"{url} needs a host and a port, as in tcp://127.0.0.1:5570")
    if not (secured or is_loopback(host)):
        raise SetupError(
            f"{url} is beyond loopback, so it needs keys: "
            "make them with `actiond curve FOLDER`, and add --curve FILE"
        )


def is_open_to_local_users(url: str, *, secured: bool) -> bool:
    """An abstract socket, `ipc://@NAME`, has no file whose permissions could guard it."""
    return url.startswith("ipc://@") or (uses_curve(url) and not secured)


def local_url(bound: str) -> str:
    """Return the URL at which this machine reaches a socket, even one bound to all interfaces."""
    return bound.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")


def check_ipc_free(url: str) -> None:
    """Refuse a path in use. ZeroMQ would delete the file, or the live socket, that is there."""
    path = Path(url.removeprefix("ipc://"))
    if not (url.startswith("ipc://") and os.path.lexists(path)):
        return
    if not path.is_socket():
        raise SetupError(f"cannot listen on {url}: a file is there, and it is not a socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        if probe.connect_ex(str(path)) == 0:
            raise SetupError(f"cannot listen on {url}: Address already in use")
