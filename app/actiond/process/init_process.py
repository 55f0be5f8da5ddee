"""Doing the duties of PID 1, for a container that has no init process."""

import os
import signal

_FORWARDED = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}


def fork_if_pid_1() -> None:
    """As PID 1, return in a child process. The parent reaps orphans and forwards signals.

    Reaping needs a process of its own: in any other, waiting for every child would take the exit
    statuses that `subprocess` is waiting for.
    """
    if os.getpid() != 1:
        return
    awaited = {signal.SIGCHLD, *_FORWARDED}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    command = os.fork()
    if command == 0:
        os.setsid()  # Otherwise Ctrl-C would arrive twice: from the terminal and from the parent.
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return
    while True:
        if (number := signal.sigwait(awaited)) in _FORWARDED:
            os.kill(command, number)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == command:
                status = os.waitstatus_to_exitcode(ended[1])
                os._exit(status if status >= 0 else 128 - status)
