"""Telling the subprocesses of one attempt from those of `setup` and of other attempts."""

import functools
import inspect
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

import psutil

from actiond.process.tree import TAG_VARIABLE, ProcessInfo, kill_all, list_processes

current_processes: ContextVar["AttemptProcesses | None"] = ContextVar(
    "current_processes", default=None
)

if sys.platform == "linux":
    _TICK = 1 / os.sysconf("SC_CLK_TCK")  # Start times have this precision.

    def _now() -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME) // _TICK * _TICK - _TICK / 2

    def _start_time(process: psutil.Process) -> float:
        return process.create_time() - psutil.boot_time()

else:
    _now, _start_time = time.time, psutil.Process.create_time


class WorkerProcesses:
    """A worker's tag, and the baseline of processes that it had once `setup` had run."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.baseline = {each.process for each in list_processes() if self.includes(each)}

    def includes(self, info: ProcessInfo) -> bool:
        return os.getpid() in (info.parent, info.session) or info.tag == self.tag


class AttemptProcesses:
    """The processes that one attempt starts while it is in `current_processes`."""

    def __init__(self, worker_processes: WorkerProcesses, token: int) -> None:
        self._worker_processes = worker_processes
        self._since = _now()
        self._token = token
        self.pids: set[int] = set()

    @property
    def tag(self) -> str:
        return f"{self._worker_processes.tag}{self._token}/"

    def kill(self, others: Iterable["AttemptProcesses"]) -> set[int]:
        """Kill this attempt's processes, and return their pids.

        A process that did not come through `subprocess` has no attempt's tag. It is killed only if
        it started during this attempt and before any of the other running attempts.
        """
        until = min((each._since for each in others), default=math.inf)
        worker = self._worker_processes
        baseline = {process.pid for process in worker.baseline if process.is_running()}

        def is_ours(info: ProcessInfo) -> bool:
            if info.tag == self.tag:
                return True
            if not worker.includes(info) or info.process.pid in baseline:
                return False
            started = _start_time(info.process)
            if info.process.pid in self.pids:
                return started >= self._since
            is_unclaimed = info.tag in ("", worker.tag)
            return is_unclaimed and self._since <= started < until and _is_top(info)

        return kill_all(is_ours)


def _is_top(info: ProcessInfo) -> bool:
    """Return whether the process is the worker's child or an orphan, and not a grandchild."""
    if info.parent == os.getpid():
        return True
    try:
        parent = psutil.Process(info.parent)
        return parent.create_time() <= psutil.Process().create_time()
    except psutil.Error:
        return True


def tag_subprocesses() -> None:
    """Make `subprocess`, and so asyncio, tag each process with the attempt that starts it."""
    start = subprocess.Popen.__init__
    parameters = inspect.signature(start)

    @functools.wraps(start)
    def start_tagged(popen: subprocess.Popen[Any], *arguments: Any, **options: Any) -> None:
        processes = current_processes.get()
        if processes is None:
            return start(popen, *arguments, **options)
        call = parameters.bind(popen, *arguments, **options)
        given = call.arguments.get("env")
        call.arguments["env"] = {
            **(os.environ if given is None else given),
            TAG_VARIABLE: processes.tag,
        }
        start(*call.args, **call.kwargs)
        processes.pids.add(popen.pid)

    subprocess.Popen.__init__ = start_tagged  # type: ignore[method-assign, assignment]
