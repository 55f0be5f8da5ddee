"""Finding and killing all that a pool, a worker or an attempt started.

A process belongs by descent, by its session, or by the variable LINEAGE, which it keeps even as an
orphan in a session of its own. The value is a path: `pool/worker/` and then, maybe, `attempt/`.
"""

import contextlib
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

import psutil

LINEAGE = "ACTIOND_LINEAGE"


@dataclass(frozen=True)
class Member:
    process: psutil.Process
    parent: int
    session: int
    lineage: str


def kill_lineage(lineage: str, sessions: Collection[int]) -> None:
    kill_all(lambda each: each.lineage.startswith(lineage) or each.session in sessions)


def kill_all(chosen: Callable[[Member], bool]) -> set[int]:
    """Kill the chosen and their descendants, never this process. Returns their pids, once dead."""
    seen: set[psutil.Process] = set()
    frozen: set[psutil.Process] = set()
    # All are stopped before any is killed: a parent's death would hide the child it just forked.
    while fresh := _with_descendants(chosen, census()) - seen:
        seen |= fresh
        for process in fresh:
            with contextlib.suppress(psutil.Error):
                process.suspend()
                frozen.add(process)
    for process in frozen:
        with contextlib.suppress(psutil.Error):
            process.kill()
    while frozen := set(filter(_is_alive, frozen)):
        time.sleep(0.002)
    return {process.pid for process in seen}


def census() -> list[Member]:
    """Every process but this one."""
    members = []
    for pid in set(psutil.pids()) - {0, os.getpid()}:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            members.append(Member(process, process.ppid(), os.getsid(pid), _lineage_of(process)))
    return members


def _with_descendants(
    chosen: Callable[[Member], bool], members: list[Member]
) -> set[psutil.Process]:
    found = {each.process.pid: each.process for each in members if chosen(each)}
    while more := {
        each.process.pid: each.process
        for each in members
        if each.process.pid not in found and (each.parent in found or each.session in found)
    }:
        found |= more
    return set(found.values())


def _lineage_of(process: psutil.Process) -> str:
    try:
        return process.environ().get(LINEAGE, "")
    except (psutil.Error, OSError):
        return ""


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
