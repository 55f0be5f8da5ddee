"""Starting, replacing and stopping a pool's worker processes."""

import time
from collections import defaultdict
from collections.abc import Callable

import structlog

from actiond.pool.control import Drain
from actiond.pool.options import PoolOptions
from actiond.pool.supervisor.reaper import OrphanReaper
from actiond.pool.supervisor.scratch_root import ScratchRoot
from actiond.pool.supervisor.worker_handle import WorkerHandle
from actiond.process.backoff import Backoff
from actiond.process.spawn import release
from actiond.wire.work import Exited

log = structlog.get_logger()

_FIRST_BACKOFF, _MAX_BACKOFF = 0.25, 30.0


class ProcessPool:
    def __init__(self, options: PoolOptions, pool: str, wake: Callable[[], None]) -> None:
        self.workers: dict[str, WorkerHandle] = {}
        self.slots = set(range(options.workers or 1))
        self._options = options
        self._pool = pool
        self._wake = wake
        self._scratch = ScratchRoot(pool)
        self._reaper = OrphanReaper(f"{pool}/", self._scratch.path)
        # There is one backoff for each slot.
        self._backoff: dict[int, Backoff] = defaultdict(
            lambda: Backoff(_FIRST_BACKOFF, _MAX_BACKOFF)
        )

    def spawn_missing(self, *, fork: bool = False) -> bool:
        """Start a worker in each empty slot whose backoff is over. Return whether any started."""
        before = len(self.workers)
        for index in self.slots - {handle.index for handle in self.workers.values()}:
            if self._backoff[index].is_due:
                self._start(index, fork=fork)
        return len(self.workers) > before

    def release(self) -> None:
        """Let the processes that `spawn_missing` has forked begin."""
        for handle in self.workers.values():
            release(handle.process)

    def reap(self) -> list[Exited]:
        """Remove and report the workers that have died, once their subprocesses are dead too."""
        gone = []
        for handle in list(self.workers.values()):
            if handle.is_cleaned_up:
                gone.append(self._remove(handle))
            elif handle.process.poll() is not None:
                self.kill(handle)
        return gone

    def kill(self, handle: WorkerHandle) -> None:
        handle.kill_tree(self._wake)

    def resize(self, slots: set[int]) -> None:
        """Set the slots. A worker that loses its slot finishes its running actions first."""
        dropped, self.slots = self.slots - slots, slots
        for handle in self.workers.values():
            if handle.index not in dropped:
                continue
            handle.takes_work = False
            if handle.prepared:
                handle.control.send(Drain())
            else:
                self.kill(handle)

    def kill_all(self) -> None:
        for handle in self.workers.values():
            self.kill(handle)

    def close(self) -> None:
        self.slots = set()
        self.kill_all()
        while self.workers:
            time.sleep(0.01)
            self.reap()
        self._scratch.remove()
        self._reaper.stop()

    def _start(self, index: int, *, fork: bool) -> None:
        try:
            handle = WorkerHandle(self._options, self._pool, index, self._scratch.path, fork=fork)
        except OSError as error:
            log.error(
                "cannot start a worker", cause=str(error), retry_in=self._backoff[index].fail()
            )
            return
        self.workers[handle.id] = handle
        self._update_reaper()

    def _remove(self, handle: WorkerHandle) -> Exited:
        del self.workers[handle.id]
        self._update_reaper()
        exited = handle.exit_report()
        facts = {"pool": self._options.target, "pid": handle.process.pid, "cause": exited.cause}
        if handle.prepared:
            self._backoff[handle.index].reset()
            if handle.process.returncode:
                log.warning("worker killed" if exited.deliberate else "worker died", **facts)
        elif handle.index in self.slots:
            log.error(
                "worker failed to start", **facts, retry_in=self._backoff[handle.index].fail()
            )
        return exited

    def _update_reaper(self) -> None:
        try:
            self._reaper.watch(handle.process.pid for handle in self.workers.values())
        except OSError as error:  # The next change of workers tries again.
            log.error("cannot restart the orphan reaper", cause=str(error))
