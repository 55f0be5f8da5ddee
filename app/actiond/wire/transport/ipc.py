"""Checks the path of an IPC socket, which ZeroMQ does not check."""

import os
import socket
from pathlib import Path

import zmq

from actiond.model.errors import SetupError

_SCHEME = "ipc://"


def check_length(url: str) -> None:
    limit = zmq.IPC_PATH_MAX_LEN
    if url.startswith(_SCHEME) and len(os.fsencode(url.removeprefix(_SCHEME))) > limit:
        raise SetupError(f"{url} is too long: a socket's path may have {limit} bytes at most")


def check_free(url: str) -> None:
    """Refuse a path in use. ZeroMQ would delete the file, or the live socket, that is there."""
    path = Path(url.removeprefix(_SCHEME))
    if not (url.startswith(_SCHEME) and os.path.lexists(path)):
        return
    if not path.is_socket():
        raise SetupError(f"cannot listen on {url}: a file is there, and it is not a socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        if probe.connect_ex(str(path)) == 0:
            raise SetupError(f"cannot listen on {url}: Address already in use")
