"""Sends a small answer in one system call, where ASGI under uvicorn takes two."""

from starlette.types import Send
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, RequestResponseCycle

_LARGEST_BODY = 16 * 1024


def send_in_one_write(
    send: Send, status: int, headers: list[tuple[bytes, bytes]], body: bytes
) -> bool:
    """False, with nothing sent, unless this is the plainest case. Headers go unchecked."""
    cycle = getattr(send, "__self__", None)
    if not (
        type(cycle) is RequestResponseCycle
        and len(body) <= _LARGEST_BODY
        and cycle.keep_alive
        and not (cycle.disconnected or cycle.flow.write_paused or cycle.waiting_for_100_continue)
        and cycle.scope["method"] != "HEAD"
    ):
        return False
    lines = [b"%b: %b\r\n" % header for header in (*cycle.default_headers, *headers)]
    cycle.transport.write(b"".join((STATUS_LINE[status], *lines, b"\r\n", body)))
    cycle.response_started = cycle.response_complete = True
    cycle.message_event.set()
    cycle.on_response()
    return True
