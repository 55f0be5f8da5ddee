"""Handling SIGTERM in a worker, while the processes that it forks still die of it."""

import os
import signal
import threading
from collections.abc import Callable


def handle_sigterm(handler: Callable[..., None]) -> None:
    """Set the handler, unless the user's code has already set one."""
    if signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        return
    signal.signal(signal.SIGTERM, handler)
    forking_thread = threading.local()

    # The signal is blocked during a fork. Otherwise one that reached the child before its handler
    # was reset would be lost.
    def block() -> None:
        forking_thread.mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, forking_thread.mask)

    def reset_and_unblock() -> None:
        if signal.getsignal(signal.SIGTERM) is handler:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        unblock()

    os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=reset_and_unblock)
