"""The child processes of one command: started, kept alive, and stopped in order."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
import structlog

from actiond.pool.options import PoolOptions
from actiond.process.environment import has_secrets
from actiond.service.component import SETUP_FAILED, ComponentSpec
from actiond.service.managed_process import Child

LOOK_SECONDS = 0.05
_EXIT_SECONDS = 10.0

log = structlog.get_logger()


class ProcessSupervisor(ExitStack):
    """Leaving it kills whatever still runs."""

    def __init__(self, log_format: str) -> None:
        super().__init__()
        self.signals = 0
        self.private_folder: str | None = None  # removed by the children if this process is killed
        self._log_format = log_format
        self._children: list[Child] = []
        self._pools: dict[Child, PoolOptions] = {}
        self._replaced: list[Child] = []  # pools that still drain after a reload
        self._sources_changed: Callable[[], bool] | None = None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._count_signal)

    def _count_signal(self, *_: object) -> None:
        self.signals += 1

    def start(
        self, words: list[str], options: object, listener: int | None = None, *, fork: bool
    ) -> Child:
        encoded = msgspec.Raw(msgspec.json.encode(options, enc_hook=str))
        orders = ComponentSpec(encoded, self._log_format, self.private_folder, listener)
        child = Child(words, orders, fork=fork)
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
        """Handlers never run in a copy of a process that has secrets in its memory."""
        if reload:
            from actiond.service.reload import Sources

            self._sources_changed = Sources(pools, data).changed
        for pool in pools:
            self._start_pool(pool, fork=not (knows_secrets or has_secrets()))

    def _start_pool(self, options: PoolOptions, *, fork: bool) -> None:
        self._pools[self.start(["pool", options.target], options, fork=fork)] = options

    def _reload(self) -> None:
        for child in list(self._pools):
            child.process.terminate()
            try:
                self._start_pool(self._pools[child], fork=False)
            except OSError as error:  # The old pool is restarted instead, once it has drained.
                log.error("cannot start a part", part=child.name, cause=str(error))
                continue
            del self._pools[child]
            self._children.remove(child)
            self._replaced.append(child)

    def keep_alive(self, *, until: Callable[[], bool] = bool, starting: bool) -> None:
        """Returns at a signal too. While `starting`, a part that cannot be set up ends all."""
        while not (self.signals or until()):
            for child in self._children:
                if child.process.poll() == SETUP_FAILED:  # it has said why
                    if self._sources_changed and child in self._pools:
                        continue  # until the next change
                    if starting:
                        sys.exit(SETUP_FAILED)
                child.revive()
            for child in [each for each in self._replaced if not each.running]:
                self._replaced.remove(child)
                child.close()
            if self._sources_changed and self._sources_changed():
                self._reload()
            time.sleep(LOOK_SECONDS)

    def drain(self, seconds: float) -> None:
        """A second signal is passed on, and ends the wait for running actions."""
        for child in self._pools:
            child.process.terminate()
        pools = [*self._pools, *self._replaced]
        self._wait(pools, seconds + _EXIT_SECONDS, hurry=lambda: self.signals > 1)
        self.stop(pools)

    def stop(self, children: list[Child]) -> None:
        for child in children:
            child.process.terminate()
        self._wait(children, _EXIT_SECONDS)

    def _wait(
        self, children: list[Child], seconds: float, hurry: Callable[[], bool] = bool
    ) -> None:
        deadline = time.monotonic() + seconds
        while any(child.running for child in children):
            time.sleep(LOOK_SECONDS)
            if hurry() or time.monotonic() > deadline:
                return
