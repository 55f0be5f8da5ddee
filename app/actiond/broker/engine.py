"""The broker's turn, with no socket and no clock of its own: apply, look over, assign, commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

from actiond.broker.actions.cancellation import Stopping
from actiond.broker.actions.intake import Intake
from actiond.broker.actions.outcomes import Endings
from actiond.broker.clock import Clock
from actiond.broker.io.reads import PendingRead
from actiond.broker.ledger import Ledger
from actiond.broker.options import BrokerOptions
from actiond.broker.peers.gateways import FromGateways
from actiond.broker.peers.peer import Outbox, Peer
from actiond.broker.peers.pools import LOST_SECONDS, FromPools
from actiond.broker.peers.registry import Fleet
from actiond.broker.peers.validation.hellos import rejection
from actiond.broker.peers.workers import FromWorkers
from actiond.broker.rules.capacity import Capacity
from actiond.broker.rules.order import all_rules
from actiond.broker.scheduling.scheduler import Dispatcher
from actiond.broker.scheduling.watchdog import look_over_attempts
from actiond.broker.stats import Figures
from actiond.model.action.lifecycle import HELD
from actiond.model.errors import SetupError
from actiond.store.database import Database
from actiond.store.store import Store
from actiond.wire.session import Greeting, Hello, Message, Ping, Pong
from actiond.wire.work import PoolHello, WorkerHello

Inbox: TypeAlias = Iterable[tuple[bytes, list[Message]]]

LOOK_SECONDS = 0.02
HOUSEKEEPING_SECONDS = 0.5


class Engine:
    """If a turn raises, roll the database back and make a new engine, as a restart would."""

    def __init__(self, database: Database, options: BrokerOptions, now: float) -> None:
        self.clock = Clock(now)
        self.ledger = ledger = Ledger(Store(database), self.clock, options)
        self.fleet = fleet = Fleet(self.clock)
        self.figures = Figures(ledger, fleet)
        intake = Intake(ledger)
        endings = Endings(ledger, fleet, intake)
        self._stopping = Stopping(ledger, fleet)
        ledger.follow(all_rules(intake, self._stopping))
        self._capacity = ledger.rule(Capacity)
        self._dispatcher = Dispatcher(ledger, fleet)
        self._gateways = FromGateways(fleet, intake, self._stopping, self.figures)
        self._workers = FromWorkers(ledger, fleet, endings, self._stopping)
        self._pools = FromPools(ledger, fleet, endings, self._dispatcher, self._workers)
        self._outbox: Outbox = defaultdict(list)
        self._peers: dict[bytes, Peer] = {}
        self._listeners: dict[Peer, Callable[[Message], None]] = {}
        self._next_look = self._next_housekeeping = 0.0
        self.applying: Message | None = None  # to blame, if the turn raises
        self._resume_attempts()
        ledger.store.commit()

    def _resume_attempts(self) -> None:
        store = self.ledger.store
        records = [
            record
            for queue, counts in store.counts.of.items()
            for phase in HELD
            if counts[phase]
            for record in store.actions.in_phase(queue, phase)
        ]
        holders = [(record.holder, record) for record in records if record.holder]
        for holder, record in sorted(holders, key=lambda pair: pair[0].token):
            if holder.kill_at is not None and not holder.forced:
                # Its worker may not have heard the request yet.
                holder.kill_at = self.clock.now + self.ledger.policy(record).cancel_grace
            self.fleet.hold(record, holder, self.fleet.worker(holder.pool, holder.worker))

    def turn(self, inbox: Inbox, now: float, step: float = 0.0) -> dict[bytes, list[Message]]:
        """What to send. All that it tells of is on disk by the time it is returned.

        `step` is how far the wall clock was set forward, or back, since the last turn.
        """
        if step:
            self._follow_clock_step(step)
        self.clock.advance(now)
        for address, messages in inbox:
            self._receive(address, messages)
        self.applying = None
        self._look_over()
        self._tick_rules()
        if self.ledger.stocked or self.ledger.disk_allowance <= 0:
            self.ledger.disk_allowance = self._capacity.most_attempts() - len(self.fleet.attempts)
        self._dispatcher.assign()
        self._workers.acknowledge()
        self.figures.push_changes()
        self.ledger.feed.flush()
        self.ledger.store.commit()
        outbox = dict(self._outbox)
        self._outbox.clear()
        return outbox

    def _follow_clock_step(self, step: float) -> None:
        """Move each time that measures a duration, so that the duration stays the same."""
        self.clock.now += step
        self.ledger.waiters.shift(step)
        for attempt in self.fleet.attempts.values():
            attempt.holder.since += step
            if attempt.holder.kill_at is not None:
                attempt.holder.kill_at += step
            self.ledger.store.actions.save(attempt.record)
        for rule in self.ledger.rules.values():
            rule.clock_stepped(step)

    def take_reads(self) -> list[PendingRead]:
        reads, self._gateways.parts.reads = self._gateways.parts.reads, []
        return reads

    def take_removed_blobs(self) -> list[str]:
        removed, self.ledger.removed_blobs = self.ledger.removed_blobs, []
        return removed

    def idle_seconds(self) -> float:
        """How long until a turn is due, if no message comes."""
        due = min(rule.due for rule in self.ledger.rules_for["tick"]) - self.clock.now
        return max(0.0, min(due, LOOK_SECONDS if self.fleet.attempts else 0.1))

    def _receive(self, address: bytes, messages: list[Message]) -> None:
        peer = self._peers.get(address)
        if peer is None or not peer.open or self._has_left(peer, messages):
            self.disconnect(address)
            peer = self._peers[address] = Peer(address, self._outbox, self.clock.serving)
            self._greet(peer)
        elif peer not in self._listeners and messages and isinstance(messages[0], Ping):
            self._greet(peer)
        peer.heard_at = self.clock.serving
        listener, ledger = self._listeners.get(peer), self.ledger
        for message in messages:
            self.applying = message
            if listener:
                listener(message)
            elif isinstance(message, Hello) and message.session == peer.session:
                listener = self._listeners[peer] = self._welcome(peer, message)
            ledger.settle()
            if type(message) is Ping:
                peer.send(Pong())

    def _greet(self, peer: Peer) -> None:
        peer.send(Greeting(peer.session, self.ledger.options.blob_location))

    def _has_left(self, peer: Peer, messages: list[Message]) -> bool:
        """It followed the late greeting of a former leader, and ignores this session since."""
        ping = messages[0] if messages else None
        return (
            type(ping) is Ping
            and ping.session not in (None, peer.session)
            and peer in self._listeners
        )

    def _welcome(self, peer: Peer, hello: Hello) -> Callable[[Message], None]:
        try:
            if isinstance(hello, WorkerHello):
                return partial(self._workers.apply, self._workers.hello(peer, hello))
            if isinstance(hello, PoolHello):
                return partial(self._pools.apply, self._pools.hello(peer, hello))
        except SetupError as error:
            peer.send(rejection(error))
            return lambda _: None
        self._gateways.hello(peer)
        return partial(self._gateways.apply, peer)

    def disconnect(self, address: bytes) -> None:
        """End the session. A pool keeps its attempts, and may say hello again."""
        if peer := self._peers.pop(address, None):
            peer.open = False
            self._listeners.pop(peer, None)
            self._gateways.forget(peer)

    def _tick_rules(self) -> None:
        self.ledger.settle()
        for rule in self.ledger.rules_for["tick"]:
            if rule.due <= self.clock.now:
                rule.tick()
                self.ledger.settle()

    def _look_over(self) -> None:
        serving = self.clock.serving
        if serving >= self._next_look:
            self._next_look = serving + LOOK_SECONDS / 2
            self.ledger.waiters.expire(self.clock.now)
            look_over_attempts(self.ledger, self.fleet, self._stopping)
        if serving >= self._next_housekeeping:
            self._next_housekeeping = serving + HOUSEKEEPING_SECONDS
            self._pools.lose_silent()
            self._pools.follow_rollbacks()
            # A worker that holds the GIL is silent too, but its supervisor speaks for it.
            workers = {worker.peer for worker in self.fleet.workers.values()}
            for address, peer in list(self._peers.items()):
                if serving - peer.heard_at > LOST_SECONDS and peer not in workers:
                    self.disconnect(address)
