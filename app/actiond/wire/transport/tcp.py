"""What both ends of the wire ask of a connection."""

import zmq

_DEAD_SECONDS = 10
_PROBE_SECONDS = 2


def drop_when_dead(socket: "zmq.Socket[bytes]") -> None:
    """The other end's kernel answers these probes, however busy its process is.

    ZMTP heartbeats would wait behind a long message, and drop a slow but sound connection.
    """
    socket.tcp_keepalive = 1
    socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = _PROBE_SECONDS
    socket.tcp_keepalive_cnt = _DEAD_SECONDS // _PROBE_SECONDS - 1
    socket.tcp_maxrt = _DEAD_SECONDS * 1000  # no probe is sent while data is unacknowledged
    socket.connect_timeout = 2 * _PROBE_SECONDS * 1000  # the kernel's retries grow a minute apart


def watch(socket: "zmq.Socket[bytes]", events: int) -> "zmq.Socket[bytes]":
    """A socket that tells of these events. Unread ones never hold up ZeroMQ's own thread."""
    address = f"inproc://monitor-{socket.fileno()}"
    socket.monitor(address, events)
    monitor: zmq.Socket[bytes] = socket.context.socket(zmq.PAIR)
    monitor.rcvhwm = monitor.linger = 0
    monitor.connect(address)
    return monitor
