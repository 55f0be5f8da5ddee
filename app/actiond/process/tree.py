"""Finding and killing all the processes that a pool, a worker or an attempt started.

A process is found by its ancestors, by its session, or by its tag, which it keeps even as an orphan
in a session of its own. A tag is a path: `pool/worker/`, optionally followed by `attempt/`.

A program inherits its tag in an environment variable. However, /proc shows only the variables that
were set at the last `exec`, so that misses a forked worker and its own forks. A worker therefore
also maps a file that is named after its tag, and every fork inherits the mapping.
"""

import contextlib
import mmap
import os
import re
import tempfile
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import psutil

TAG_VARIABLE = "ACTIOND_LINEAGE"

_TAG_FILE = re.compile(rb"/actiond-tag=([\w%-]+)=")
_tag_mappings: list[mmap.mmap] = []  # These stay mapped until the process ends.


@dataclass(frozen=True)
class ProcessInfo:
    process: psutil.Process
    parent: int
    session: int
    tag: str


def tag_forks(tag: str, folder: Path) -> None:
    """Give the tag to this process and its forks. The file in `folder` is deleted at once."""
    prefix = f"actiond-tag={quote(tag, safe='')}="
    with tempfile.NamedTemporaryFile(prefix=prefix, dir=folder) as file:
        file.truncate(1)
        _tag_mappings.append(mmap.mmap(file.fileno(), 1))


def kill_tagged(tag: str, sessions: Collection[int]) -> None:
    kill_all(lambda each: each.tag.startswith(tag) or each.session in sessions)


def kill_all(chosen: Callable[[ProcessInfo], bool]) -> set[int]:
    """Kill the chosen processes and their descendants. Return their pids once they are dead."""
    seen: set[psutil.Process] = set()
    frozen: set[psutil.Process] = set()
    # All are stopped before any is killed: a parent's death would hide the child it just forked.
    while fresh := _with_descendants(chosen, list_processes()) - seen:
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


def list_processes() -> list[ProcessInfo]:
    """Return every process except this one."""
    infos = []
    for pid in set(psutil.pids()) - {0, os.getpid()}:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            infos.append(ProcessInfo(process, process.ppid(), os.getsid(pid), _tag_of(process)))
    return infos


def _with_descendants(
    chosen: Callable[[ProcessInfo], bool], infos: list[ProcessInfo]
) -> set[psutil.Process]:
    found = {each.process.pid: each.process for each in infos if chosen(each)}
    while more := {
        each.process.pid: each.process
        for each in infos
        if each.process.pid not in found and (each.parent in found or each.session in found)
    }:
        found |= more
    return set(found.values())


def _tag_of(process: psutil.Process) -> str:
    with contextlib.suppress(OSError):  # Only Linux has this file, and only Linux forks workers.
        if mapped := _TAG_FILE.search(Path(f"/proc/{process.pid}/maps").read_bytes()):
            return unquote(mapped[1])
    try:
        return process.environ().get(TAG_VARIABLE, "")
    except (psutil.Error, OSError):
        return ""


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
