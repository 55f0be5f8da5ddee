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

from actiond.process.tree import LINEAGE, Member, census, kill_all

current_offspring: ContextVar["Offspring | None"] = ContextVar("current_offspring", default=None)

if sys.platform == "linux":
    _TICK = 1 / os.sysconf("SC_CLK_TCK")  # the precision of a process's time of birth

    def _now() -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME) // _TICK * _TICK - _TICK / 2

    def _birth(process: psutil.Process) -> float:
        return process.create_time() - psutil.boot_time()

else:
    _now, _birth = time.time, psutil.Process.create_time


class Household:
    """A worker's own lineage, and the processes that it had once it was set up."""

    def __init__(self, lineage: str) -> None:
        self.lineage = lineage
        self.residents = {each.process for each in census() if self.includes(each)}

    def includes(self, member: Member) -> bool:
        return os.getpid() in (member.parent, member.session) or member.lineage == self.lineage


class Offspring:
    """What one attempt starts while it is the `current_offspring`."""

    def __init__(self, household: Household, token: int) -> None:
        self._household = household
        self._since = _now()
        self._token = token
        self.pids: set[int] = set()

    @property
    def lineage(self) -> str:
        return f"{self._household.lineage}{self._token}/"

    def kill(self, neighbours: Iterable["Offspring"]) -> set[int]:
        """What did not come through `subprocess` is ours if no running neighbour could own it."""
        until = min((each._since for each in neighbours), default=math.inf)
        home = self._household
        residents = {process.pid for process in home.residents if process.is_running()}

        def is_ours(member: Member) -> bool:
            if member.lineage == self.lineage:
                return True
            if not home.includes(member) or member.process.pid in residents:
                return False
            born = _birth(member.process)
            if member.process.pid in self.pids:
                return born >= self._since
            is_unclaimed = member.lineage in ("", home.lineage)
            return is_unclaimed and self._since <= born < until and _is_top(member)

        return kill_all(is_ours)


def _is_top(member: Member) -> bool:
    """Whether it is the worker's child or an orphan, and not the child of something that stays."""
    if member.parent == os.getpid():
        return True
    try:
        parent = psutil.Process(member.parent)
        return parent.create_time() <= psutil.Process().create_time()
    except psutil.Error:
        return True


def mark_subprocesses() -> None:
    """Have `subprocess`, and so asyncio, note each process under the attempt that starts it."""
    start = subprocess.Popen.__init__
    parameters = inspect.signature(start)

    @functools.wraps(start)
    def start_marked(popen: subprocess.Popen[Any], *arguments: Any, **options: Any) -> None:
        offspring = current_offspring.get()
        if offspring is None:
            return start(popen, *arguments, **options)
        call = parameters.bind(popen, *arguments, **options)
        given = call.arguments.get("env")
        call.arguments["env"] = {
            **(os.environ if given is None else given),
            LINEAGE: offspring.lineage,
        }
        start(*call.args, **call.kwargs)
        offspring.pids.add(popen.pid)

    subprocess.Popen.__init__ = start_marked  # type: ignore[method-assign, assignment]
