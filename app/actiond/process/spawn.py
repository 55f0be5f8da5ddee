"""Starting one of actiond's modules as a process in a session of its own."""

import subprocess
import sys
from functools import cache
from importlib import import_module
from typing import TypeAlias

from actiond.process.environment import without_secrets
from actiond.process.fork import Fork, can_fork

Process: TypeAlias = Fork | subprocess.Popen[bytes]

_FLAG_LETTERS = {
    "optimize": "O",
    "dont_write_bytecode": "B",
    "no_user_site": "s",
    "no_site": "S",
    "ignore_environment": "E",
    "isolated": "I",
    "bytes_warning": "b",
}


def launch(
    module: str,
    arguments: list[str],
    variables: dict[str, str],
    *,
    stdin: int,
    pass_fds: list[int],
    fork: bool,
) -> Process:
    """Start the module. With `fork`, fork where that is safe, and have the child await `release`.

    Fork only at start-up: before ZeroMQ or a database is used, and before an upgrade can have made
    this process's modules older than those that the child would go on to import.
    """
    # Without -P, a user's `queue.py` in the working folder would be imported for the real one.
    command = [sys.executable, *_interpreter_flags(), "-P", "-u", "-m", module, *arguments]
    # SPT_NOENV stops setproctitle from overwriting the variables in which `tree` finds a tag.
    environment = without_secrets() | variables | {"SPT_NOENV": "1"}
    if fork and can_fork():
        _make_path_safe()
        return Fork(import_module(module), command, environment, stdin, pass_fds)
    return subprocess.Popen(
        command, stdin=stdin, env=environment, pass_fds=pass_fds, start_new_session=True
    )


def release(process: Process) -> None:
    if isinstance(process, Fork):
        process.release()


def _interpreter_flags() -> list[str]:
    """Return this interpreter's options, so that a spawned process behaves like a forked one."""
    flags = [f"-W{option}" for option in sys.warnoptions]
    for name, letter in _FLAG_LETTERS.items():
        flags += [f"-{letter}"] * getattr(sys.flags, name)
    if sys.flags.dev_mode:
        flags.append("-Xdev")
    if sys.flags.utf8_mode:
        flags.append("-Xutf8")
    return flags


@cache
def _make_path_safe() -> None:
    """Do what -P does, once, for this process and its forks."""
    if not sys.flags.safe_path:
        del sys.path[0]
