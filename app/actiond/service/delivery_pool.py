"""The pool of built-in workers that runs beside a broker, if any host is allowed."""

import contextlib
import subprocess
import threading
from pathlib import Path

import msgspec

from actiond import delivery
from actiond.delivery.settings import Settings
from actiond.model.limits import Limits
from actiond.pool.options import PoolOptions
from actiond.service.component import ComponentSpec
from actiond.service.managed_process import ManagedProcess
from actiond.wire.transport.addresses import local_url

# The target is a file, because a module target would put the user's working folder on the path.
_TARGET = str(Path(delivery.__file__).with_name("workers.py"))
_DRAIN_SECONDS = 2.0
_EXIT_TIMEOUT_SECONDS = 8.0
_POLL_SECONDS = 0.2


class DeliveryPool:
    """Runs the pool, and restarts it whenever it dies, until `close` is called."""

    def __init__(
        self,
        settings: Settings,
        broker: str,
        limits: Limits,
        log_format: str,
        curve: str | None = None,
    ) -> None:
        self._closing = threading.Event()
        self._monitor: threading.Thread | None = None
        if not settings.allow_host:
            return
        settings = msgspec.structs.replace(settings, broker=local_url(broker), curve=curve)
        options = PoolOptions(
            _TARGET, settings.broker, 1, limits, _DRAIN_SECONDS, log_format, curve=curve
        )
        spec = ComponentSpec(options, log_format)
        child = ManagedProcess(["delivery"], spec, settings.as_environment())
        self._monitor = threading.Thread(target=self._keep_alive, args=[child], daemon=True)
        self._monitor.start()

    def close(self) -> None:
        self._closing.set()
        if self._monitor:
            self._monitor.join()

    def _keep_alive(self, child: ManagedProcess) -> None:
        with contextlib.closing(child), contextlib.suppress(subprocess.TimeoutExpired):
            while not self._closing.wait(_POLL_SECONDS):
                child.restart_if_dead()
            child.process.terminate()
            child.process.wait(_EXIT_TIMEOUT_SECONDS)
