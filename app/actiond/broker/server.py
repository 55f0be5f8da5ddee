"""The broker's loop: receive all that has come, run one turn, send."""

import select
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

import structlog

from actiond.blobs import open_blobs
from actiond.broker.engine import Engine
from actiond.broker.io.blob_cleaner import BlobCleaner
from actiond.broker.io.blob_marker import STORE_ID, claim_blobs
from actiond.broker.io.exposure import check_exposure_before_binding
from actiond.broker.io.publisher import Publisher
from actiond.broker.io.reader import Reader
from actiond.broker.io.router import Inbox, RouterSocket
from actiond.broker.io.wall_clock import WallClock
from actiond.broker.options import BrokerOptions
from actiond.model.errors import SetupError
from actiond.store.database import StoreDamaged, StoreUnavailable
from actiond.store.opening import open_database
from actiond.store.sqlite.database import SqliteDatabase
from actiond.store.sqlite.space import SpareSpace
from actiond.store.tables.settings import SettingTable
from actiond.wire.calls import Problem, QueueStats, Reply, Request
from actiond.wire.session import Message, Rejection

_RETRY_SECONDS = 0.25

log = structlog.get_logger()


class BrokerServer:
    """The constructor opens and binds, or raises SetupError. `run` serves until `stop`."""

    def __init__(
        self, options: BrokerOptions, on_change: Callable[[list[QueueStats]], None] | None = None
    ) -> None:
        self._options = options
        self._on_change = on_change
        self._stopping = False
        self._banned: set[bytes] = set()
        with ExitStack() as resources:
            keep = resources.enter_context
            self._database = keep(closing(open_database(options.store, options.data)))
            check_exposure_before_binding(options, self._database)
            self._blobs = blobs = open_blobs(options.blob_location)
            blobs.prepare()
            self._has_claimed_blobs = False
            self._space = None
            if isinstance(self._database, SqliteDatabase):
                self._space = SpareSpace(self._database, options.data, options.limits.min_free)
                with suppress(StoreUnavailable):  # `run` waits for the store, and tries again
                    self._claim_blobs()
                self._database.rollback()
            self._reader = keep(closing(Reader(self._database.reader())))
            self._blob_cleaner = keep(closing(BlobCleaner(blobs, self._database.reader())))
            router = RouterSocket(options.bind, options.curve, options.limits.max_frame_size)
            self._router = keep(closing(router))
            self._publisher = None
            if options.publish:
                self._publisher = keep(closing(Publisher(options.publish, options.curve)))
            self.url = self._router.url
            self._pools_are_gone = self._is_new_service()
            with suppress(OSError):  # A full disk must not keep the service from starting.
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
        except OSError as error:  # The sweep removes nothing until its own claim succeeds.
            log.warning("could not mark the files as this store's", reason=str(error))
        self._has_claimed_blobs = True

    def _is_new_service(self) -> bool:
        """Each run of `serve` has a new address, and its pools do not outlive it."""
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
        """Stand by until this broker leads, and return an engine with no sessions yet."""
        told = None
        while not self._stopping:
            try:
                self._database.lead()
                self._claim_blobs()
                self._blob_cleaner.may_sweep = True
                engine = Engine(self._database, self._options, time.time())
            except StoreDamaged as damage:
                raise SetupError(
                    f"cannot open the store in {self._options.data}: {damage}"
                ) from None
            except StoreUnavailable as reason:
                self._roll_back()
                if str(reason) != told:
                    log.info("standing by", reason=(told := str(reason)))
                while self._router.receive():
                    pass  # A standby answers nothing, so peers follow the broker that leads.
                time.sleep(_RETRY_SECONDS)
            else:
                if told or self._options.store:
                    log.info("leading")
                if self._pools_are_gone:
                    self._pools_are_gone = False
                    for pool in engine.registry.pools.values():
                        pool.is_gone = True
                engine.stats.followed = self._on_change is not None
                return engine
        return None

    def _serve(self, engine: Engine) -> None:
        """Run turns until one fails, or the broker is told to stop."""
        wall_clock = WallClock()
        poller = select.poll()
        poller.register(self._router, select.POLLIN)
        poller.register(self._reader, select.POLLIN)
        while not self._stopping:
            wait = 0 if self._router.has_message() else engine.idle_seconds()
            if (self._reader.fileno(), select.POLLIN) in poller.poll(wait * 1000):
                for address, reply in self._reader.replies():
                    self._send(engine, address, [reply])
            inbox = self._router.receive()
            if self._banned:
                inbox = [each for each in inbox if each[0] not in self._banned]
            now, step = wall_clock.read()
            if step:
                log.warning("the system's clock was stepped", seconds=round(step, 3))
            try:
                outbox = engine.turn(inbox, now, step)
            except StoreUnavailable as error:
                log.error("the store is unavailable", reason=str(error))
                if not error.is_transient:
                    self._refuse(inbox, f"the store is unavailable: {error}")
                return
            except Exception as error:
                log.exception("a turn failed")
                self._reject_poison(
                    inbox, engine.sessions.applying, f"the broker failed on it: {error!r}"
                )
                return
            self._deliver(engine, outbox)
            if self._space:
                self._space.after_commit()

    def _deliver(self, engine: Engine, outbox: dict[bytes, list[Message]]) -> None:
        for address, messages in outbox.items():
            self._send(engine, address, messages)
        if self._publisher:
            self._publisher.send(engine.events.to_publish)
            engine.events.to_publish.clear()
        for pending in engine.take_reads():
            self._reader.submit(pending)
        self._blob_cleaner.remove(engine.take_removed_blobs())
        if engine.stats.changed is not None and self._on_change:
            self._on_change(engine.stats.changed)
        engine.stats.changed = None

    def _send(self, engine: Engine, address: bytes, messages: Sequence[Message]) -> None:
        if not self._router.send(address, messages):
            engine.sessions.close(address)

    def _reject_poison(self, inbox: Inbox, culprit: Message | None, detail: str) -> None:
        """Keep the message that made a turn fail from coming again. Peers resend the others."""
        if culprit is None:  # The turn failed after all were applied, so any may be the cause.
            self._refuse(inbox, detail)
        for address, messages in inbox:
            if any(message is culprit for message in messages):
                if isinstance(culprit, Request):
                    self._refuse([(address, [culprit])], detail)
                else:
                    self._banned.add(address)
                    self._router.send(address, [Rejection(detail)])

    def _refuse(self, inbox: Inbox, detail: str) -> None:
        for address, messages in inbox:
            requests = [message for message in messages if isinstance(message, Request)]
            if requests:
                self._router.send(
                    address, [Reply(r.number, Problem(503, detail)) for r in requests]
                )
