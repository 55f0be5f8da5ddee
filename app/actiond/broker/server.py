"""The broker's socket and loop: receive all that has come, run one turn, send."""

import select
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

import structlog
import zmq

from actiond.blobs import BlobFolder
from actiond.broker.engine import Engine
from actiond.broker.janitor import Janitor
from actiond.broker.options import BrokerOptions
from actiond.broker.reader import Reader
from actiond.model.problems import SetupError
from actiond.store.database import StoreUnavailable
from actiond.store.sqlite import SqliteDatabase
from actiond.wire import codec
from actiond.wire.addresses import check_broker_url
from actiond.wire.calls import Problem, QueueFigures, Reply, Request
from actiond.wire.session import Message, Rejection

_EVENTS, _POLLIN, _SNDMORE = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.SNDMORE)
_MOST_FRAMES_IN_A_TURN = 512
_RECOVERY_SECONDS = 0.25

log = structlog.get_logger()


class BrokerServer:
    """Opens the store and binds when made, or raises SetupError; `run` serves until `stop`."""

    def __init__(
        self, options: BrokerOptions, on_change: Callable[[list[QueueFigures]], None] | None = None
    ) -> None:
        check_broker_url(options.bind)
        self._options = options
        self._on_change = on_change
        self._stopping = False
        with ExitStack() as resources:
            self._database = resources.enter_context(closing(SqliteDatabase.open(options.data)))
            options.blob_folder.mkdir(exist_ok=True)
            self._engine = self._new_engine()
            self._reader = resources.enter_context(closing(Reader(self._database.reader())))
            self._janitor = resources.enter_context(
                closing(Janitor(BlobFolder(options.blob_folder), self._database.reader()))
            )
            context = resources.enter_context(zmq.Context())
            self._socket = resources.enter_context(context.socket(zmq.ROUTER))
            self._bind(options.bind)
            with suppress(OSError):  # a full disk must not keep the service from starting
                options.address_file.write_text(self.url)
            self._resources = resources.pop_all()

    def _new_engine(self) -> Engine:
        engine = Engine(self._database, self._options, time.time())
        engine.figures.followed = self._on_change is not None
        return engine

    def _bind(self, url: str) -> None:
        # By default a ROUTER silently drops what a peer is too slow, or too gone, to take.
        self._socket.router_mandatory = True
        self._socket.sndhwm = 0
        self._socket.linger = 200
        try:
            self._socket.bind(url.replace("//localhost:", "//127.0.0.1:"))
        except zmq.ZMQError as error:
            raise SetupError(f"cannot listen on {url}: {zmq.strerror(error.errno or 0)}") from None
        self.url: str = self._socket.get_string(zmq.LAST_ENDPOINT)

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        poller = select.poll()
        poller.register(self._socket.fileno(), select.POLLIN)
        poller.register(self._reader, select.POLLIN)
        with self._resources:
            while not self._stopping:
                # The socket's descriptor is edge-triggered: it tells nothing of what is waiting.
                wait = 0 if self._has_message() else self._engine.idle_seconds()
                if (self._reader.fileno(), select.POLLIN) in poller.poll(wait * 1000):
                    for address, reply in self._reader.replies():
                        self._send(address, [reply])
                self._turn(self._receive())

    def _has_message(self) -> bool:
        return bool(self._socket.get(_EVENTS) & _POLLIN)  # type: ignore[operator]

    def _receive(self) -> list[tuple[bytes, list[Message]]]:
        inbox = []
        for _ in range(_MOST_FRAMES_IN_A_TURN):
            if not self._has_message():
                break
            address = self._socket.recv()
            frame = self._socket.recv(copy=False)
            try:
                inbox.append((address, codec.decode_to_broker(frame.bytes)))
            except codec.Malformed as error:
                log.warning("refused a message", reason=str(error))
                self._send(address, [Rejection(str(error))])
            while frame.more:
                frame = self._socket.recv(copy=False)
        return inbox

    def _turn(self, inbox: list[tuple[bytes, list[Message]]]) -> None:
        try:
            outbox = self._engine.turn(inbox, time.time())
        except StoreUnavailable as error:
            log.error("the store is unavailable", reason=str(error))
            self._refuse(inbox, f"the store is unavailable: {error}")
            self._recover()
        except Exception as error:
            # Only the request at fault is refused. The others are sent again in the new session.
            log.exception("a turn failed")
            self._refuse(inbox, f"the broker failed on it: {error!r}", only=self._engine.applying)
            self._recover()
        else:
            for address, messages in outbox.items():
                self._send(address, messages)
            for pending in self._engine.take_reads():
                self._reader.submit(pending)
            self._janitor.remove(self._engine.take_removed_blobs())
            figures = self._engine.figures
            if figures.changed is not None and self._on_change:
                self._on_change(figures.changed)
            figures.changed = None

    def _refuse(
        self, inbox: list[tuple[bytes, list[Message]]], detail: str, only: Message | None = None
    ) -> None:
        for address, messages in inbox:
            requests = [m for m in messages if isinstance(m, Request) and only in (None, m)]
            if requests:
                self._send(address, [Reply(r.number, Problem(503, detail)) for r in requests])

    def _recover(self) -> None:
        """Start again from what is committed. Each peer is greeted anew, and resends."""
        while not self._stopping:
            time.sleep(_RECOVERY_SECONDS)
            try:
                self._database.rollback()
                self._engine = self._new_engine()
                return
            except StoreUnavailable:
                continue

    def _send(self, address: bytes, messages: Sequence[Message]) -> None:
        frame = codec.encode(messages)
        try:
            self._socket.send(address, _SNDMORE)
            self._socket.send(frame)
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
            self._engine.disconnect(address)
