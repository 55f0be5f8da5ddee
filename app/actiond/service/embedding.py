"""A broker and a pool that another Python program starts and stops."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from queue import SimpleQueue
from types import EllipsisType
from typing import Any, Self

import msgspec
import structlog

from actiond.broker.options import DEFAULT_KEEP, DEFAULT_URL, BrokerOptions
from actiond.broker.server import BrokerServer
from actiond.delivery.settings import parse_settings
from actiond.model.errors import RequestError, SetupError
from actiond.model.limits import Limits
from actiond.pool.options import PoolOptions
from actiond.process.environment import has_api_key
from actiond.service.component import ComponentSpec
from actiond.service.delivery_pool import DeliveryPool
from actiond.service.managed_process import ManagedProcess
from actiond.wire import calls
from actiond.wire.blocking_client import BlockingBrokerClient
from actiond.wire.transport.curve import key_path

Stats = list[dict[str, Any]]

_DEFAULT_LIMITS = Limits()

log = structlog.get_logger()


class Broker(AbstractContextManager["Broker"]):
    """A broker on a thread of this process.

    `on_change` gets what `GET /queues` gives, on each change and at most ten times a second. It
    runs on a thread of its own, so it may be slow.
    """

    def __init__(
        self,
        bind: str = DEFAULT_URL,
        *,
        data: str | Path = BrokerOptions.data,
        keep: float | EllipsisType | None = ...,
        limits: Limits = _DEFAULT_LIMITS,
        on_change: Callable[[Stats], object] | None = None,
        webhook_secret: str | None = None,
        forward_keys: Iterable[str] = (),
        curve: str | Path | None = None,
        publish: str | None = None,
    ) -> None:
        self._settings = parse_settings(limits.allow_host, webhook_secret, forward_keys)
        self.url = bind  # `listen` fills in the port of an address like `tcp://127.0.0.1:*`.
        self._options = BrokerOptions(
            bind,
            Path(data),
            limits,
            DEFAULT_KEEP if keep is ... else keep,
            keep_given=keep is not ...,
            curve=key_path(curve),
            publish=publish,
            has_api_key=has_api_key(),
            has_webhook_secret=bool(self._settings.webhook_secret),
        )
        self._on_change = on_change
        self._changes: SimpleQueue[list[calls.QueueStats] | None] = SimpleQueue()
        self._server: BrokerServer | None = None

    def listen(self) -> Self:
        """Start the broker, and return once it serves."""
        if self._server is None:
            on_change = self._changes.put if self._on_change else None
            self._server = BrokerServer(self._options, on_change)
            self.url = self._server.url
            self._thread = threading.Thread(target=self._server.run, name="broker", daemon=True)
            self._thread.start()
            self._delivery = DeliveryPool(
                self._settings, self.url, self._options.limits, "text", self._options.curve
            )
            threading.Thread(target=self._pass_on_changes, name="on_change", daemon=True).start()
        return self

    def _pass_on_changes(self) -> None:
        while (queues := self._changes.get()) is not None:
            if self._on_change and self._changes.empty():  # Newer stats replace these.
                try:
                    self._on_change(msgspec.to_builtins(queues))
                except Exception:
                    log.exception("on_change raised")

    def stop(self) -> None:
        if server := self._server:
            self._server = None
            self._delivery.close()
            server.stop()
            self._thread.join()
            self._changes.put(None)

    def __enter__(self) -> Self:
        return self.listen()

    def __exit__(self, *_: object) -> None:
        self.stop()


class Pool(AbstractContextManager["Pool"]):
    """A pool in child processes, which end with this one. `options` are as for `actiond pool`."""

    def __init__(
        self,
        target: str | Path,
        broker: str = DEFAULT_URL,
        *,
        workers: int | None = None,
        limits: Limits = _DEFAULT_LIMITS,
        curve: str | Path | None = None,
        **options: Any,
    ) -> None:
        self._options = PoolOptions(
            str(target), broker, workers, limits, curve=key_path(curve), **options
        )
        self._child: ManagedProcess | None = None

    def listen(self) -> Self:
        """Start the pool. Return once a worker is ready, or at once if no broker answers yet."""
        if self._child is None:
            spec = ComponentSpec(self._options, self._options.log_format)
            self._child = ManagedProcess(["pool", self._options.target], spec)
            client = BlockingBrokerClient(self._options.broker, self._options.curve)
            with closing(client) as broker, suppress(RequestError):
                while not self._is_ready(self._child, broker):
                    time.sleep(0.05)
        return self

    def _is_ready(self, child: ManagedProcess, broker: BlockingBrokerClient) -> bool:
        if not child.running:
            self.stop()
            raise SetupError(f"the pool of {self._options.target} did not start; it has logged why")
        pools = msgspec.json.decode(broker.call(calls.ListPools(), calls.Json, timeout=1).text)
        return any(
            worker["state"] != "starting"
            for pool in pools
            if pool["pid"] == child.process.pid
            for worker in pool["workers"]
        )

    def stop(self) -> None:
        """Drain the pool, and return once its processes have ended."""
        if child := self._child:
            self._child = None
            with closing(child):
                child.process.terminate()
                child.process.wait()

    def __enter__(self) -> Self:
        return self.listen()

    def __exit__(self, *_: object) -> None:
        self.stop()
