"""Socket set-up that both ends share: TCP keepalive, and monitoring."""

import zmq

_DEAD_SECONDS = 10
_PROBE_SECONDS = 2


def drop_when_dead(socket: "zmq.Socket[bytes]") -> None:
    """Turn on TCP keepalive, which the other end's kernel answers however busy its process is.

    ZMTP heartbeats would queue behind a long message, and drop a slow but healthy connection.
    """
    socket.tcp_keepalive = 1
    socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = _PROBE_SECONDS
    socket.tcp_keepalive_cnt = _DEAD_SECONDS // _PROBE_SECONDS - 1
    socket.tcp_maxrt = _DEAD_SECONDS * 1000  # No probe is sent while data is unacknowledged.
    # The kernel's own retries grow a minute apart.
    socket.connect_timeout = 2 * _PROBE_SECONDS * 1000


def watch(socket: "zmq.Socket[bytes]", events: int) -> "zmq.Socket[bytes]":
    """Return a socket that reports these events. Unread events never block ZeroMQ's thread."""
    address = f"inproc://monitor-{socket.fileno()}"
    socket.monitor(address, events)
    monitor: zmq.Socket[bytes] = socket.context.socket(zmq.PAIR)
    monitor.rcvhwm = monitor.linger = 0
    monitor.connect(address)
    return monitor
