"""Starting one of actiond's modules as a process in a session of its own."""

import subprocess
import sys
from functools import cache
from importlib import import_module
from typing import TypeAlias

from actiond.process.environment import without_secrets
from actiond.process.fork import Fork, can_fork

Process: TypeAlias = Fork | subprocess.Popen[bytes]

_OWN_FLAGS: list[str] = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]


def launch(
    module: str,
    arguments: list[str],
    variables: dict[str, str],
    *,
    stdin: int,
    pass_fds: list[int],
    fork: bool,
) -> Process:
    """With `fork` it is a copy of this process, where the system allows, to save memory.

    A copy waits for `release`.

    Ask for one only at the start: before ZeroMQ or a database is used, and before an upgrade can
    have made this process's modules older than those that the copy would go on to import.
    """
    command = [sys.executable, *_flags(), "-u", "-m", module, *arguments]
    environment = without_secrets() | variables
    if fork and can_fork():
        _keep_path_safe()
        return Fork(import_module(module), command, environment, stdin, pass_fds)
    return subprocess.Popen(
        command, stdin=stdin, env=environment, pass_fds=pass_fds, start_new_session=True
    )


def release(process: Process) -> None:
    if isinstance(process, Fork):
        process.release()


def _flags() -> list[str]:
    """This interpreter's, such as -O or -X, which a copy has too; and always -P.

    Without -P, a user's `queue.py` in the working folder would stand in for the real one.
    """
    return _OWN_FLAGS + ([] if sys.flags.safe_path else ["-P"])


@cache
def _keep_path_safe() -> None:
    """What -P does, for this process and its copies."""
    if not sys.flags.safe_path:
        del sys.path[0]
        # `multiprocessing` starts its processes with these, and sys.flags cannot be changed.
        subprocess._args_from_interpreter_flags = _flags  # type: ignore[attr-defined]
