"""Keeping a pool's worker processes at their number."""

import time
from collections import defaultdict
from collections.abc import Callable

import structlog

from actiond.pool.control import Drain
from actiond.pool.options import PoolOptions
from actiond.pool.supervisor.reaper import Guardian
from actiond.pool.supervisor.scratch_root import ScratchRoot
from actiond.pool.supervisor.worker_handle import Child
from actiond.process.backoff import Backoff
from actiond.process.spawn import release
from actiond.wire.work import Exited

log = structlog.get_logger()

_FIRST_BACKOFF, _MAX_BACKOFF = 0.25, 30.0


class Crew:
    def __init__(self, options: PoolOptions, pool: str, wake: Callable[[], None]) -> None:
        self.children: dict[str, Child] = {}
        self.places = set(range(options.workers or 1))
        self._options = options
        self._pool = pool
        self._wake = wake
        self._scratch = ScratchRoot(pool)
        self._guardian = Guardian(f"{pool}/", self._scratch.path)
        # There is one backoff for each index.
        self._backoff: dict[int, Backoff] = defaultdict(
            lambda: Backoff(_FIRST_BACKOFF, _MAX_BACKOFF)
        )

    def fill(self, *, fork: bool = False) -> bool:
        """Start a process in each empty place that is due. Returns whether any started."""
        before = len(self.children)
        for index in self.places - {child.index for child in self.children.values()}:
            if self._backoff[index].is_due:
                self._start(index, fork=fork)
        return len(self.children) > before

    def release(self) -> None:
        """Let the processes that `fill` has forked begin."""
        for child in self.children.values():
            release(child.process)

    def collect(self) -> list[Exited]:
        """The workers that have died, once all that they started is dead too."""
        gone = []
        for child in list(self.children.values()):
            if child.buried:
                gone.append(self._remove(child))
            elif child.process.poll() is not None:
                self.kill(child)
        return gone

    def kill(self, child: Child) -> None:
        child.bury(self._wake)

    def resize(self, places: set[int]) -> None:
        """A process whose place goes finishes what it is running."""
        dropped, self.places = self.places - places, places
        for child in self.children.values():
            if child.index not in dropped:
                continue
            child.takes_work = False
            if child.prepared:
                child.control.send(Drain())
            else:
                self.kill(child)

    def kill_all(self) -> None:
        for child in self.children.values():
            self.kill(child)

    def close(self) -> None:
        self.places = set()
        self.kill_all()
        while self.children:
            time.sleep(0.01)
            self.collect()
        self._scratch.remove()
        self._guardian.dismiss()

    def _start(self, index: int, *, fork: bool) -> None:
        try:
            child = Child(self._options, self._pool, index, self._scratch.path, fork=fork)
        except OSError as error:
            log.error(
                "cannot start a worker", cause=str(error), retry_in=self._backoff[index].fail()
            )
            return
        self.children[child.id] = child
        self._tell_guardian()

    def _remove(self, child: Child) -> Exited:
        del self.children[child.id]
        self._tell_guardian()
        exited = child.obituary()
        facts = {"pool": self._options.target, "pid": child.process.pid, "cause": exited.cause}
        if child.prepared:
            self._backoff[child.index].reset()
            if child.process.returncode:
                log.warning("worker killed" if exited.deliberate else "worker died", **facts)
        elif child.index in self.places:
            log.error("worker failed to start", **facts, retry_in=self._backoff[child.index].fail())
        return exited

    def _tell_guardian(self) -> None:
        try:
            self._guardian.watch(child.process.pid for child in self.children.values())
        except OSError as error:  # The next change of workers tries again.
            log.error("cannot restart the guardian", cause=str(error))
