"""The broker's loop: receive all that has come, run one turn, send."""

import select
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

import structlog

from actiond.blobs import open_blobs
from actiond.broker.engine import Engine
from actiond.broker.janitor import Janitor
from actiond.broker.options import BrokerOptions
from actiond.broker.port import Inbox, Port
from actiond.broker.reader import Reader
from actiond.store.database import StoreUnavailable
from actiond.store.opening import open_database
from actiond.wire.calls import Problem, QueueFigures, Reply, Request
from actiond.wire.session import Message

_RETRY_SECONDS = 0.25

log = structlog.get_logger()


class BrokerServer:
    """Opens the store and binds when made, or raises SetupError; `run` serves until `stop`."""

    def __init__(
        self, options: BrokerOptions, on_change: Callable[[list[QueueFigures]], None] | None = None
    ) -> None:
        self._options = options
        self._on_change = on_change
        self._stopping = False
        with ExitStack() as resources:
            keep = resources.enter_context
            self._database = keep(closing(open_database(options.store, options.data)))
            blobs = open_blobs(options.blob_location)
            blobs.prepare()
            self._reader = keep(closing(Reader(self._database.reader())))
            self._janitor = keep(closing(Janitor(blobs, self._database.reader())))
            self._port = keep(closing(Port(options.bind)))
            self.url = self._port.url
            with suppress(OSError):  # a full disk must not keep the service from starting
                options.data.mkdir(mode=0o700, parents=True, exist_ok=True)
                options.address_file.write_text(self.url)
                if options.store:
                    options.store_elsewhere_file.touch()
                else:
                    options.store_elsewhere_file.unlink(missing_ok=True)
            self._resources = resources.pop_all()

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        with self._resources:
            while engine := self._wait_for_the_store():
                self._serve(engine)
                self._database.rollback()
                if not self._stopping:
                    time.sleep(_RETRY_SECONDS)

    def _wait_for_the_store(self) -> Engine | None:
        """An engine that starts from what is committed. It greets peers anew, and they resend."""
        told = None
        while not self._stopping:
            try:
                self._database.lead()
                engine = Engine(self._database, self._options, time.time())
            except StoreUnavailable as reason:
                self._database.rollback()
                if str(reason) != told:
                    log.info("standing by", reason=(told := str(reason)))
                while self._port.receive():
                    pass  # silence sends peers to the broker that leads
                time.sleep(_RETRY_SECONDS)
            else:
                if told or self._options.store:
                    log.info("leading")
                engine.figures.followed = self._on_change is not None
                return engine
        return None

    def _serve(self, engine: Engine) -> None:
        """Until a turn fails, or it is told to stop."""
        poller = select.poll()
        poller.register(self._port, select.POLLIN)
        poller.register(self._reader, select.POLLIN)
        while not self._stopping:
            wait = 0 if self._port.has_message() else engine.idle_seconds()
            if (self._reader.fileno(), select.POLLIN) in poller.poll(wait * 1000):
                for address, reply in self._reader.replies():
                    self._send(engine, address, [reply])
            inbox = self._port.receive()
            try:
                outbox = engine.turn(inbox, time.time())
            except StoreUnavailable as error:
                log.error("the store is unavailable", reason=str(error))
                if not error.is_passing:
                    self._refuse(inbox, f"the store is unavailable: {error}")
                return
            except Exception as error:
                # Only the request at fault is refused. The others are sent again.
                log.exception("a turn failed")
                self._refuse(inbox, f"the broker failed on it: {error!r}", only=engine.applying)
                return
            self._deliver(engine, outbox)

    def _deliver(self, engine: Engine, outbox: dict[bytes, list[Message]]) -> None:
        for address, messages in outbox.items():
            self._send(engine, address, messages)
        for pending in engine.take_reads():
            self._reader.submit(pending)
        self._janitor.remove(engine.take_removed_blobs())
        if engine.figures.changed is not None and self._on_change:
            self._on_change(engine.figures.changed)
        engine.figures.changed = None

    def _send(self, engine: Engine, address: bytes, messages: Sequence[Message]) -> None:
        if not self._port.send(address, messages):
            engine.disconnect(address)

    def _refuse(self, inbox: Inbox, detail: str, only: Message | None = None) -> None:
        for address, messages in inbox:
            requests = [m for m in messages if isinstance(m, Request) and only in (None, m)]
            if requests:
                self._port.send(address, [Reply(r.number, Problem(503, detail)) for r in requests])
