"""Takes a small body from uvicorn, and gives it a small answer, without ASGI's messages."""

from starlette.types import Receive, Send
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, RequestResponseCycle

_LARGEST_BODY = 16 * 1024


def arrived_body(receive: Receive, most: int) -> bytes | None:
    """The body, if it is all here, has at most `most` bytes, and needs nothing else done."""
    cycle = getattr(receive, "__self__", None)
    if type(cycle) is not RequestResponseCycle or (
        len(cycle.body) > most
        or cycle.more_body
        or cycle.disconnected
        or cycle.flow.read_paused
        or cycle.waiting_for_100_continue
    ):
        return None
    body = bytes(cycle.body)
    cycle.body.clear()
    return body


def send_in_one_write(
    send: Send, status: int, headers: list[tuple[bytes, bytes]], body: bytes
) -> bool:
    """One system call, where ASGI takes two. Headers go unchecked.

    False, with nothing sent, unless this is the plainest case.
    """
    cycle = getattr(send, "__self__", None)
    if not (
        type(cycle) is RequestResponseCycle
        and len(body) <= _LARGEST_BODY
        and cycle.keep_alive
        and not (cycle.disconnected or cycle.flow.write_paused or cycle.waiting_for_100_continue)
        and cycle.scope["method"] != "HEAD"
    ):
        return False
    lines = b"\r\n".join(map(b": ".join, cycle.default_headers + headers))
    cycle.transport.write(b"".join((STATUS_LINE[status], lines, b"\r\n\r\n", body)))
    cycle.response_started = cycle.response_complete = True
    cycle.message_event.set()
    cycle.on_response()
    return True
