"""Opens the gateway's listening socket."""

import errno
import socket

from actiond.model.errors import SetupError


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=4096)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"port {port} is in use: stop what holds it, or choose another with --port"
            ) from None
        raise SetupError(f"cannot listen on {host} port {port}: {error.strerror}") from None


def address_of(listener: socket.socket) -> str:
    """Return the URL at which a program on this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "127.0.0.1", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
