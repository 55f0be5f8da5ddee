"""Running a module in a fork of this process, so that the two share the memory of their imports.

The child is made to behave like `python -P -u -m MODULE` in a session of its own:

1. It takes the environment, arguments, streams and signal handlers that a new process would have,
   and gives up the parent's descriptors.
2. It waits until the parent calls `release`, and then calls the module's `main`.
3. It exits by raising `SystemExit`, so that Python joins its threads and runs `atexit`.

That exception passes up through the frames that the child inherited. Every caller that may fork
must therefore keep its clean-up in a `ParentExitStack`, or the child would run the clean-up too.
Those frames also close the descriptors in `pass_fds`, so the module must use duplicates of them.
"""

import gc
import io
import math
import os
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import ExitStack, suppress
from subprocess import TimeoutExpired
from types import ModuleType
from typing import Any

from setproctitle import setproctitle

_PARENTS_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)


def can_fork() -> bool:
    """Forking is safe only on Linux, and only with no other thread that could hold a lock."""
    return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1


class ParentExitStack(ExitStack):
    """An `ExitStack` that cleans up only in the process that created it, and not in its forks."""

    def __init__(self) -> None:
        super().__init__()
        self._pid = os.getpid()

    def __exit__(self, *error: Any) -> bool | None:
        return super().__exit__(*error) if os.getpid() == self._pid else None


class Fork:
    """A forked child, with the methods of `Popen` that supervisors use."""

    def __init__(
        self,
        module: ModuleType,
        command: list[str],
        environment: dict[str, str],
        stdin: int,
        pass_fds: list[int],
    ) -> None:
        self.returncode: int | None = None
        self._command = command
        self._wait_lock = threading.Lock()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()  # Otherwise both processes would write what is buffered.
        gc.freeze()  # A collection writes to each object that it visits, which unshares its page.
        self._socket, childs_socket = socket.socketpair()
        # The signals stay blocked until the child has dropped the parent's handlers.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _PARENTS_SIGNALS)
        try:
            self.pid = os.fork()
            if self.pid == 0:
                try:
                    _reset_interpreter(module, command, environment)
                    _detach(stdin, [*pass_fds, childs_socket.fileno()])
                    _wait_for_release(childs_socket)
                    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                    module.main()
                except Exception:  # The parent's `except` clauses must not see the error.
                    traceback.print_exc()
                    sys.exit(1)
                sys.exit(0)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            childs_socket.close()
        self._socket.recv(1)  # Until the child has detached, it cannot be found by its session.

    def release(self) -> None:
        with self._socket, suppress(ConnectionError):
            self._socket.send(b".")

    def poll(self) -> int | None:
        with self._wait_lock:
            if self.returncode is None:
                try:
                    pid, status = os.waitpid(self.pid, os.WNOHANG)
                except ChildProcessError:  # This process was started with SIGCHLD ignored.
                    pid, status = self.pid, 0
                if pid:
                    self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode

    def wait(self, timeout: float = math.inf) -> None:
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise TimeoutExpired(self._command, timeout)
            time.sleep(0.002)

    def terminate(self) -> None:
        self._send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self._send_signal(signal.SIGKILL)

    def _send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)


def _reset_interpreter(module: ModuleType, command: list[str], environment: dict[str, str]) -> None:
    # The first title overwrites the parent's command line and variables in /proc, which may hold
    # secrets. It must be set before `environment` brings in SPT_NOENV.
    setproctitle("actiond")
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)
    sys.argv[:] = [str(module.__file__), *command[command.index(module.__name__) + 1 :]]
    sys.orig_argv[:] = command
    sys.modules["__main__"] = module
    sys.excepthook = sys.__excepthook__  # Typer has set its own.
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            raw = io.FileIO(stream.fileno(), "w", closefd=False)
            unbuffered = io.TextIOWrapper(raw, stream.encoding, stream.errors, write_through=True)
            raw.name, unbuffered.mode = f"<{name}>", "w"  # type: ignore[misc]
            setattr(sys, name, unbuffered)
            setattr(sys, f"__{name}__", unbuffered)


def _detach(stdin: int, pass_fds: list[int]) -> None:
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in _PARENTS_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(stdin, 0)
    # The parent's descriptors are pointed at /dev/null instead of being closed. The objects that
    # own them close them when the child exits, and must not close a file that reused the number.
    with open(os.devnull, "r+b", buffering=0) as null:
        kept = {0, 1, 2, null.fileno(), *pass_fds}
        for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - kept:
            os.dup2(null.fileno(), descriptor, inheritable=False)


def _wait_for_release(parent: socket.socket) -> None:
    with parent, suppress(ConnectionError):
        parent.send(b".")
        if parent.recv(1):
            return
    os._exit(1)  # The parent is dead.
