"""Keeping `asyncio.get_event_loop()` working for `def` handlers, whatever ran before them."""

import asyncio
import os
import threading

_thread = threading.local()


def restore_event_loop() -> None:
    """Give this thread an open event loop: the one that it last had, if that is still open.

    `asyncio.run` leaves its thread with no loop, and a handler may have closed the loop.
    """
    loop: asyncio.AbstractEventLoop | None
    try:
        loop = asyncio.get_event_loop()
    except (RuntimeError, DeprecationWarning):  # The warning is raised under `-W error`.
        loop = getattr(_thread, "loop", None)
    if loop is None or loop.is_closed():
        loop = asyncio.new_event_loop()
    _thread.loop = loop
    asyncio.set_event_loop(loop)


def _replace_inherited_loop() -> None:
    """A forked child must not use its parent's loop, as the two would share one selector."""
    if hasattr(_thread, "loop"):
        asyncio.set_event_loop(asyncio.new_event_loop())


os.register_at_fork(after_in_child=_replace_inherited_loop)
