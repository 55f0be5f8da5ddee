"""The child processes of one command: started, kept alive, and stopped in order."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import structlog

from actiond.pool.options import PoolOptions
from actiond.process.environment import environment_has_secrets
from actiond.process.fork import ParentExitStack
from actiond.service.component import SETUP_FAILED, ComponentSpec
from actiond.service.managed_process import ManagedProcess

_POLL_SECONDS = 0.05
_EXIT_TIMEOUT_SECONDS = 10.0

log = structlog.get_logger()


class ProcessSupervisor(ParentExitStack):
    """Leaving the `with` block kills every child that still runs."""

    def __init__(self, log_format: str) -> None:
        super().__init__()
        self.signals = 0
        self.private_folder: str | None = None  # The children remove this if `serve` is killed.
        self._log_format = log_format
        self._children: list[ManagedProcess] = []
        self._pools: dict[ManagedProcess, PoolOptions] = {}
        self._replaced: list[ManagedProcess] = []  # These pools still drain after a reload.
        self._sources_changed: Callable[[], bool] | None = None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._count_signal)

    def _count_signal(self, *_: object) -> None:
        self.signals += 1

    def start(
        self, words: list[str], options: object, listener: int | None = None, *, fork: bool
    ) -> ManagedProcess:
        spec = ComponentSpec(options, self._log_format, self.private_folder, listener)
        child = ManagedProcess(words, spec, fork=fork)
        self._children.append(self.enter_context(closing(child)))
        return child

    def start_pools(
        self,
        pools: list[PoolOptions],
        *,
        reload: bool,
        data: Path | None = None,
        knows_secrets: bool = False,
    ) -> None:
        """Start a supervisor for each pool."""
        if reload:
            from actiond.service.reload import Sources

            self._sources_changed = Sources(pools, data).changed
        # A fork would inherit the file watcher of `--reload`, or carry secrets in its memory to the
        # handlers. In those cases the supervisors are spawned.
        must_spawn = reload or knows_secrets or environment_has_secrets()
        for pool in pools:
            self._start_pool(pool, fork=not must_spawn)

    def _start_pool(self, options: PoolOptions, *, fork: bool) -> None:
        self._pools[self.start(["pool", options.target], options, fork=fork)] = options

    def _reload(self) -> None:
        for child in list(self._pools):
            child.process.terminate()
            try:
                self._start_pool(self._pools[child], fork=False)
            except OSError as error:  # The old pool is restarted instead, once it has drained.
                log.error("cannot start a component", component=child.name, cause=str(error))
                continue
            del self._pools[child]
            self._children.remove(child)
            self._replaced.append(child)

    def keep_alive(self, *, until: Callable[[], bool] | None = None, starting: bool) -> None:
        """Restart children that die, until a signal arrives or `until` returns true.

        While `starting`, a component that cannot be set up ends the whole command.
        """
        while not (self.signals or (until and until())):
            for child in self._children:
                if child.process.poll() == SETUP_FAILED:  # The child has printed the cause.
                    if self._sources_changed and child in self._pools:
                        continue  # The next change to the code restarts it.
                    if starting:
                        sys.exit(SETUP_FAILED)
                child.restart_if_dead()
            for child in [each for each in self._replaced if not each.running]:
                self._replaced.remove(child)
                child.close()
            if self._sources_changed and self._sources_changed():
                self._reload()
            time.sleep(_POLL_SECONDS)

    def drain(self, seconds: float) -> None:
        """Let the pools finish their running actions. A second signal ends the wait."""
        for child in self._pools:
            child.process.terminate()
        pools = [*self._pools, *self._replaced]
        self._wait(pools, seconds + _EXIT_TIMEOUT_SECONDS, interruptible=True)
        self.stop(pools)

    def stop(self, children: list[ManagedProcess]) -> None:
        for child in children:
            child.process.terminate()
        self._wait(children, _EXIT_TIMEOUT_SECONDS)

    def _wait(
        self, children: list[ManagedProcess], seconds: float, *, interruptible: bool = False
    ) -> None:
        deadline = time.monotonic() + seconds
        while any(child.running for child in children):
            time.sleep(_POLL_SECONDS)
            if (interruptible and self.signals > 1) or time.monotonic() > deadline:
                return
