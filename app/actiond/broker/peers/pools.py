"""Applies what pool supervisors say, and gives up on those that say nothing."""

import structlog

from actiond.broker.actions.outcomes import Endings
from actiond.broker.ledger import Ledger
from actiond.broker.peers.peer import Peer
from actiond.broker.peers.registry import Fleet, Pool, Worker
from actiond.broker.peers.validation.hellos import (
    refuse_stray,
    registered_only,
    rejection,
    vet_pool,
)
from actiond.broker.peers.workers import FromWorkers
from actiond.broker.scheduling.scheduler import Dispatcher
from actiond.model.errors import SetupError
from actiond.wire import work
from actiond.wire.session import Message

LOST_SECONDS = 10.0

log = structlog.get_logger()


class FromPools:
    def __init__(
        self,
        ledger: Ledger,
        fleet: Fleet,
        endings: Endings,
        dispatcher: Dispatcher,
        workers: FromWorkers,
    ) -> None:
        self._ledger = ledger
        self._fleet = fleet
        self._endings = endings
        self._dispatcher = dispatcher
        self._workers = workers

    def hello(self, peer: Peer, hello: work.PoolHello) -> Pool:
        """Raises SetupError if its types cannot be served."""
        vet_pool(hello)
        self._register(hello)
        pool = self._fleet.pool(hello.pool)
        if pool.peer:
            pool.peer.open = False
        pool.peer, pool.hello = peer, hello
        pool.definitions = {definition.name: definition for definition in hello.definitions}
        pool.heard_at = self._ledger.clock.serving
        peer.send(work.Registered())
        for worker in pool.workers.values():
            self._fleet.candidates[worker] = None
            worker.recalled_through = 0
            try:
                worker.concurrency = registered_only(worker.concurrency, hello)
            except SetupError as error:
                worker.concurrency = {}
                worker.send(rejection(error))
            if worker.doomed:
                peer.send(work.Kill(worker.id))
        return pool

    def _register(self, hello: work.PoolHello) -> None:
        queues, offers = self._ledger.queues, self._fleet.offers()
        winners = []
        for definition in hello.definitions:
            rivals = offers.get(definition.name, [])
            # A pool that only reconnects may be ahead of a newer one, and must revert nothing.
            if hello.returning and definition.name in queues.by_name:
                rivals.append(queues.by_name[definition.name].definition)
            winners.append(queues.latest([*rivals, definition]))
        abandoned = [
            name
            for name in queues.public()
            if self._ledger.options.sole_service
            and name not in offers
            and not self._ledger.store.counts.unfinished(name)
        ]
        queues.adopt(winners, replaceable=abandoned)

    def apply(self, pool: Pool, message: Message) -> None:
        pool.heard_at = self._ledger.clock.serving
        if isinstance(message, work.Heartbeat):
            pool.processes = message.processes
            self._fleet.candidates.update(dict.fromkeys(pool.workers.values()))
            pool.send(self._demand(pool))
        elif isinstance(message, work.Exited):
            if worker := pool.workers.get(message.worker):
                self._workers.apply_forwarded(worker, message.reports)
                self._bury(worker, message.cause, message.begun_through, not message.deliberate)
            pool.processes = [each for each in pool.processes if each.worker != message.worker]
            pool.send(work.Forgotten(message.worker))
        elif isinstance(message, work.Draining):
            pool.draining = True
        elif isinstance(message, work.Recalled) and (worker := pool.workers.get(message.worker)):
            self._workers.apply_forwarded(worker, message.reports)
            for token, attempt in list(worker.attempts.items()):
                if message.begun_through < token <= message.through:
                    worker.unresponsive = True
                    self._endings.never_began(attempt)
                elif token <= message.begun_through:
                    attempt.holder.reserved = False
        elif not isinstance(message, work.Recalled):
            refuse_stray(pool.send, message, "supervisor")

    def _demand(self, pool: Pool) -> work.Demand:
        queues = self._ledger.queues.by_name
        names = [definition.name for definition in pool.hello.definitions] if pool.hello else []
        return work.Demand(
            waiting=sum(self._dispatcher.allowance(queues[n]) for n in names if n in queues),
            idle=[worker.id for worker in pool.workers.values() if not worker.attempts],
        )

    def _bury(self, worker: Worker, cause: str, begun_through: int | None, blame: bool) -> None:
        for token, attempt in list(worker.attempts.items()):
            is_active = attempt.record.phase == "active"
            if begun_through is None:
                # With no word from its supervisor, any of them may have begun. Most prefetched
                # ones have not, so those count an attempt but spend no redelivery.
                is_suspect = is_active or not attempt.holder.reserved
                self._endings.interrupted(attempt, cause, blame=blame and is_suspect)
            elif is_active or token <= begun_through:
                self._endings.interrupted(attempt, cause, blame=blame)
            else:
                self._endings.never_began(attempt)
        self._fleet.remove(worker)

    def lose_silent(self) -> None:
        for pool in list(self._fleet.pools.values()):
            if pool.is_gone:
                cause = "the service was killed"
            elif self._ledger.clock.serving - pool.heard_at >= LOST_SECONDS:
                cause = f"its pool was silent for {LOST_SECONDS:g} s"
            else:
                continue
            if held := sum(len(worker.attempts) for worker in pool.workers.values()):
                log.warning("pool lost", pool=pool.id, actions=held)
            for worker in list(pool.workers.values()):
                self._bury(worker, cause, None, blame=True)
            if pool.peer:
                pool.peer.open = False
            del self._fleet.pools[pool.id]

    def follow_rollbacks(self) -> None:
        """Once the pools of a newer definition have gone, take that of the pools that remain."""
        if self._ledger.clock.serving < LOST_SECONDS:
            return
        queues = self._ledger.queues
        outdated = [
            queues.latest(offered)
            for name, offered in self._fleet.offers().items()
            if name not in queues.by_name or queues.by_name[name].definition not in offered
        ]
        try:
            queues.adopt(outdated)
        except SetupError as error:
            log.debug("the newer definition stays in force", reason=str(error))
