"""Running a module in a copy of this process, so that the two share the memory of their imports.

The copy is made to resemble `python -P -u -m MODULE` in a session of its own, in `ps` too.
"""

import ctypes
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
from contextlib import suppress
from subprocess import TimeoutExpired
from types import ModuleType

from actiond.process import appearance

_HANDLED = (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)  # by the processes that fork
_IONBF = 2  # no buffer, to C's setvbuf


def can_fork() -> bool:
    """Only on Linux, and with no other thread, whose locks the copy could never take."""
    return appearance.can_change() and len(os.listdir("/proc/self/task")) == 1


class Fork:
    """Once released, the copy calls the module's `main`. To this process it is like a `Popen`."""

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
        self._reaping = threading.Lock()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()  # or both would write what is buffered
        gc.freeze()  # a collection writes to each object that it visits, which unshares its page
        self._gate, theirs = socket.socketpair()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _HANDLED)  # until the copy has its own
        try:
            self.pid = os.fork()
            if self.pid == 0:
                # It must not return or raise: our callers would clean up what the parent uses.
                try:
                    _start_afresh(module, command, environment)
                    _detach(stdin, [*pass_fds, theirs.fileno()])
                    _wait_at(theirs)
                    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                    # Unlike os._exit, it waits for threads and runs `atexit`.
                    ctypes.pythonapi.Py_Exit(_status_of(module))
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(1)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            theirs.close()
        self._gate.recv(1)  # until the copy has detached, it cannot be found by its session

    def release(self) -> None:
        with self._gate, suppress(ConnectionError):
            self._gate.send(b".")

    def poll(self) -> int | None:
        with self._reaping:
            if self.returncode is None:
                try:
                    pid, status = os.waitpid(self.pid, os.WNOHANG)
                except ChildProcessError:  # whoever started this process had SIGCHLD ignored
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
        self._send(signal.SIGTERM)

    def kill(self) -> None:
        self._send(signal.SIGKILL)

    def _send(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)


def _detach(stdin: int, pass_fds: list[int]) -> None:
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in _HANDLED:
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(stdin, 0)
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, *pass_fds}:
        os.closerange(descriptor, descriptor + 1)  # no error for the listing's own


def _start_afresh(module: ModuleType, command: list[str], environment: dict[str, str]) -> None:
    appearance.show(command, environment)
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)
    sys.argv[:] = [str(module.__file__), *command[command.index(module.__name__) + 1 :]]
    sys.orig_argv[:] = command
    sys.modules["__main__"] = module
    sys.excepthook = sys.__excepthook__  # typer set its own
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            raw = io.FileIO(stream.fileno(), "w", closefd=False)
            unbuffered = io.TextIOWrapper(raw, stream.encoding, stream.errors, write_through=True)
            raw.name, unbuffered.mode = f"<{name}>", "w"  # type: ignore[misc]
            setattr(sys, name, unbuffered)
            setattr(sys, f"__{name}__", unbuffered)
    libc = ctypes.CDLL(None)
    libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, _IONBF, ctypes.c_size_t(0))


def _wait_at(gate: socket.socket) -> None:
    with gate, suppress(ConnectionError):
        gate.send(b".")
        if gate.recv(1):
            return
    os._exit(1)  # the parent is dead


def _status_of(module: ModuleType) -> int:
    try:
        module.main()
    except SystemExit as error:
        return error.code if isinstance(error.code, int) else int(error.code is not None)
    return 0
