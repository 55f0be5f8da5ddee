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
from actiond.service.managed_process import Child
from actiond.wire.transport.addresses import local_url

# As a file: a module would be imported with the working folder, and a user's code, on the path.
_TARGET = str(Path(delivery.__file__).with_name("workers.py"))
_DRAIN_SECONDS = 2.0
_EXIT_SECONDS = 8.0
_LOOK_SECONDS = 0.2


class DeliveryPool:
    """Runs, and is started again when it dies, until it is closed."""

    def __init__(
        self,
        settings: Settings,
        broker: str,
        limits: Limits,
        log_format: str,
        curve: str | None = None,
    ) -> None:
        self._closing = threading.Event()
        self._keeper: threading.Thread | None = None
        if not settings.allow_host:
            return
        settings = msgspec.structs.replace(settings, broker=local_url(broker), curve=curve)
        options = PoolOptions(
            _TARGET, settings.broker, 1, limits, _DRAIN_SECONDS, log_format, curve=curve
        )
        orders = ComponentSpec(
            msgspec.Raw(msgspec.json.encode(options)), log_format, private_folder=None
        )
        child = Child(["delivery"], orders, settings.as_environment())
        self._keeper = threading.Thread(target=self._keep, args=[child], daemon=True)
        self._keeper.start()

    def close(self) -> None:
        self._closing.set()
        if self._keeper:
            self._keeper.join()

    def _keep(self, child: Child) -> None:
        with contextlib.closing(child), contextlib.suppress(subprocess.TimeoutExpired):
            while not self._closing.wait(_LOOK_SECONDS):
                child.revive()
            child.process.terminate()
            child.process.wait(_EXIT_SECONDS)
