"""The broker's loop: receive all that has come, run one turn, send."""

import select
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

import structlog

from actiond.blobs import open_blobs
from actiond.broker.engine import Engine
from actiond.broker.io.blob_cleaner import Janitor
from actiond.broker.io.blob_marker import STORE_ID, claim_blobs
from actiond.broker.io.exposure import check_exposure_before_binding
from actiond.broker.io.publisher import Publisher
from actiond.broker.io.reader import Reader
from actiond.broker.io.router import Inbox, Port
from actiond.broker.io.wall_clock import WallClock
from actiond.broker.options import BrokerOptions
from actiond.model.errors import SetupError
from actiond.store.database import StoreDamaged, StoreUnavailable
from actiond.store.opening import open_database
from actiond.store.sqlite.database import SqliteDatabase
from actiond.store.sqlite.space import Space
from actiond.store.tables.settings import SettingTable
from actiond.wire.calls import Problem, QueueStats, Reply, Request
from actiond.wire.session import Message, Rejection

_RETRY_SECONDS = 0.25

log = structlog.get_logger()


class BrokerServer:
    """Opens the store and binds when made, or raises SetupError; `run` serves until `stop`."""

    def __init__(
        self, options: BrokerOptions, on_change: Callable[[list[QueueStats]], None] | None = None
    ) -> None:
        self._options = options
        self._on_change = on_change
        self._stopping = False
        self._shunned: set[bytes] = set()
        with ExitStack() as resources:
            keep = resources.enter_context
            self._database = keep(closing(open_database(options.store, options.data)))
            check_exposure_before_binding(options, self._database)
            self._blobs = blobs = open_blobs(options.blob_location)
            blobs.prepare()
            self._has_claimed_blobs = False
            self._space = None
            if isinstance(self._database, SqliteDatabase):
                self._space = Space(self._database, options.data, options.limits.min_free)
                with suppress(StoreUnavailable):  # `run` waits for the store, and tries again
                    self._claim_blobs()
                self._database.rollback()
            self._reader = keep(closing(Reader(self._database.reader())))
            self._janitor = keep(closing(Janitor(blobs, self._database.reader())))
            self._port = keep(closing(Port(options.bind, options.curve)))
            self._publisher = None
            if options.publish:
                self._publisher = keep(closing(Publisher(options.publish, options.curve)))
            self.url = self._port.url
            self._pools_are_gone = self._is_new_service()
            with suppress(OSError):  # a full disk must not keep the service from starting
                options.data.mkdir(mode=0o700, parents=True, exist_ok=True)
                options.address_file.write_text(f"{self.url}\n{options.curve or ''}")
                if options.store:
                    options.store_elsewhere_file.touch()
                else:
                    options.store_elsewhere_file.unlink(missing_ok=True)
            self._resources = resources.pop_all()

    def _claim_blobs(self) -> None:
        """Only the leader may call this, since it gives a new store its id."""
        if self._has_claimed_blobs:
            return
        SettingTable(self._database).random(STORE_ID)
        self._database.commit()
        try:
            claim_blobs(self._blobs, self._database)
        except OSError as error:  # the sweep removes nothing until its own claim succeeds
            log.warning("could not mark the files as this store's", reason=str(error))
        self._has_claimed_blobs = True

    def _is_new_service(self) -> bool:
        """Each `serve` has an address of its own, and its pools do not outlive it."""
        options = self._options
        with suppress(OSError):
            earlier = options.address_file.read_text().partition("\n")[0]
            return options.sole_service and not options.store and earlier not in ("", self.url)
        return False

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        with self._resources:
            while engine := self._wait_for_the_store():
                self._serve(engine)
                self._roll_back()
                if not self._stopping:
                    time.sleep(_RETRY_SECONDS)

    def _roll_back(self) -> None:
        self._database.rollback()
        if self._space and not self._stopping:
            self._space.after_failure()

    def _wait_for_the_store(self) -> Engine | None:
        """An engine that starts from what is committed. It greets peers anew, and they resend."""
        told = None
        while not self._stopping:
            try:
                self._database.lead()
                self._claim_blobs()
                self._janitor.may_sweep = True
                engine = Engine(self._database, self._options, time.time())
            except StoreDamaged as damage:
                raise SetupError(
                    f"cannot open the store in {self._options.data}: {damage}"
                ) from None
            except StoreUnavailable as reason:
                self._roll_back()
                if str(reason) != told:
                    log.info("standing by", reason=(told := str(reason)))
                while self._port.receive():
                    pass  # silence sends peers to the broker that leads
                time.sleep(_RETRY_SECONDS)
            else:
                if told or self._options.store:
                    log.info("leading")
                if self._pools_are_gone:
                    self._pools_are_gone = False
                    for pool in engine.fleet.pools.values():
                        pool.is_gone = True
                engine.figures.followed = self._on_change is not None
                return engine
        return None

    def _serve(self, engine: Engine) -> None:
        """Until a turn fails, or it is told to stop."""
        wall_clock = WallClock()
        poller = select.poll()
        poller.register(self._port, select.POLLIN)
        poller.register(self._reader, select.POLLIN)
        while not self._stopping:
            wait = 0 if self._port.has_message() else engine.idle_seconds()
            if (self._reader.fileno(), select.POLLIN) in poller.poll(wait * 1000):
                for address, reply in self._reader.replies():
                    self._send(engine, address, [reply])
            inbox = self._port.receive()
            if self._shunned:
                inbox = [each for each in inbox if each[0] not in self._shunned]
            now, step = wall_clock.read()
            if step:
                log.warning("the system's clock was stepped", seconds=round(step, 3))
            try:
                outbox = engine.turn(inbox, now, step)
            except StoreUnavailable as error:
                log.error("the store is unavailable", reason=str(error))
                if not error.is_passing:
                    self._refuse(inbox, f"the store is unavailable: {error}")
                return
            except Exception as error:
                log.exception("a turn failed")
                self._blame(inbox, engine.applying, f"the broker failed on it: {error!r}")
                return
            self._deliver(engine, outbox)
            if self._space:
                self._space.after_commit()

    def _deliver(self, engine: Engine, outbox: dict[bytes, list[Message]]) -> None:
        for address, messages in outbox.items():
            self._send(engine, address, messages)
        if self._publisher:
            self._publisher.send(engine.ledger.to_publish)
            engine.ledger.to_publish.clear()
        for pending in engine.take_reads():
            self._reader.submit(pending)
        self._janitor.remove(engine.take_removed_blobs())
        if engine.figures.changed is not None and self._on_change:
            self._on_change(engine.figures.changed)
        engine.figures.changed = None

    def _send(self, engine: Engine, address: bytes, messages: Sequence[Message]) -> None:
        if not self._port.send(address, messages):
            engine.disconnect(address)

    def _blame(self, inbox: Inbox, culprit: Message | None, detail: str) -> None:
        """Keep the message at fault from coming again. All the others will be resent."""
        if culprit is None:  # it failed after they were applied, so it could be any of them
            self._refuse(inbox, detail)
        for address, messages in inbox:
            if any(message is culprit for message in messages):
                if isinstance(culprit, Request):
                    self._refuse([(address, [culprit])], detail)
                else:
                    self._shunned.add(address)
                    self._port.send(address, [Rejection(detail)])

    def _refuse(self, inbox: Inbox, detail: str) -> None:
        for address, messages in inbox:
            requests = [message for message in messages if isinstance(message, Request)]
            if requests:
                self._port.send(address, [Reply(r.number, Problem(503, detail)) for r in requests])
