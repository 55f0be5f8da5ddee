"""Applies the messages of pools' supervisors, and gives up on pools that fall silent."""

import structlog

from actiond.broker.actions.outcomes import OutcomeHandler
from actiond.broker.peers.registry import LOST_SECONDS, RemotePool, RemoteWorker, WorkerRegistry
from actiond.broker.peers.sessions import Peer
from actiond.broker.peers.validation.hellos import (
    registered_only,
    reject_unexpected,
    rejection,
    validate_pool,
)
from actiond.broker.peers.workers import WorkerHandler
from actiond.broker.scheduling.scheduler import Scheduler
from actiond.broker.scheduling.suspects import crash_of
from actiond.broker.state import BrokerState
from actiond.model.errors import SetupError
from actiond.wire import work
from actiond.wire.session import Message

log = structlog.get_logger()


class PoolHandler:
    def __init__(
        self,
        state: BrokerState,
        registry: WorkerRegistry,
        outcomes: OutcomeHandler,
        scheduler: Scheduler,
        workers: WorkerHandler,
    ) -> None:
        self._state = state
        self._registry = registry
        self._outcomes = outcomes
        self._scheduler = scheduler
        self._workers = workers

    def hello(self, peer: Peer, hello: work.PoolHello) -> RemotePool:
        """Register the pool, or raise SetupError if its types cannot be served."""
        validate_pool(hello)
        self._register(hello)
        pool = self._registry.pool(hello.pool)
        if pool.peer:
            pool.peer.open = False
        pool.peer, pool.hello = peer, hello
        pool.definitions = {definition.name: definition for definition in hello.definitions}
        pool.heard_at = self._state.clock.uptime
        peer.send(work.Registered())
        for worker in pool.workers.values():
            self._registry.candidates[worker] = None
            worker.revoked_through = 0
            try:
                worker.concurrency = registered_only(worker.concurrency, hello)
            except SetupError as error:
                worker.concurrency = {}
                worker.send(rejection(error))
            if worker.kill_requested:
                peer.send(work.Kill(worker.id))
        return pool

    def _register(self, hello: work.PoolHello) -> None:
        queues, offers = self._state.queues, self._registry.offers()
        winners = []
        for definition in hello.definitions:
            rivals = offers.get(definition.name, [])
            # An old pool may reconnect before a newer one does, and must not undo its definition.
            if hello.returning and definition.name in queues.by_name:
                rivals.append(queues.by_name[definition.name].definition)
            winners.append(queues.latest([*rivals, definition]))
        abandoned = [
            name
            for name in queues.public()
            if self._state.options.sole_service
            and name not in offers
            and not self._state.store.counts.unfinished(name)
        ]
        queues.adopt(winners, replaceable=abandoned)

    def apply(self, pool: RemotePool, message: Message) -> None:
        pool.heard_at = self._state.clock.uptime
        if isinstance(message, work.Heartbeat):
            pool.processes = message.processes
            self._registry.candidates.update(dict.fromkeys(pool.workers.values()))
            pool.send(self._demand(pool))
        elif isinstance(message, work.Exited):
            if worker := pool.workers.get(message.worker):
                self._workers.apply_forwarded(worker, message.reports)
                self._remove_worker(worker, message)
            pool.processes = [each for each in pool.processes if each.worker != message.worker]
            pool.send(work.Forgotten(message.worker))
        elif isinstance(message, work.Draining):
            pool.draining = True
        elif isinstance(message, work.Recalled) and (worker := pool.workers.get(message.worker)):
            self._workers.apply_forwarded(worker, message.reports)
            for token, attempt in list(worker.attempts.items()):
                if message.begun_through < token <= message.through:
                    worker.unresponsive = True
                    self._outcomes.requeue(attempt)
                elif token <= message.begun_through:
                    attempt.state.prefetched = False
        elif not isinstance(message, work.Recalled):
            reject_unexpected(pool.send, message, "supervisor")

    def _demand(self, pool: RemotePool) -> work.Demand:
        queues = self._state.queues.by_name
        served = [queues[name] for name in pool.definitions if name in queues]
        return work.Demand(
            waiting=sum(map(self._scheduler.available_slots, served)),
            idle=[worker.id for worker in pool.workers.values() if not worker.attempts],
        )

    def _remove_worker(self, worker: RemoteWorker, exited: work.Exited | str) -> None:
        """`exited` is only the cause, if its supervisor has gone too."""
        if isinstance(exited, str):
            cause, begun_through, crashed, executing = exited, None, True, 0
        else:
            cause, begun_through = exited.cause, exited.begun_through
            crashed, executing = not exited.deliberate, exited.executing
        begun = [
            attempt
            for token, attempt in worker.attempts.items()
            if attempt.record.phase == "active"
            or (not attempt.state.prefetched if begun_through is None else token <= begun_through)
        ]
        crash, tokens = crash_of(begun, executing), {attempt.state.token for attempt in begun}
        for token, attempt in list(worker.attempts.items()):
            # With no word from its supervisor, a prefetched action may have begun too. Most have
            # not, so those count an attempt but are not suspected.
            if token in tokens or begun_through is None:
                is_suspect = crashed and token in crash.suspects
                self._outcomes.interrupted(attempt, cause, crash if is_suspect else None)
            else:
                self._outcomes.requeue(attempt)
        self._registry.remove(worker)

    def remove_silent(self) -> None:
        for pool in list(self._registry.pools.values()):
            if pool.is_gone:
                cause = "the service was killed"
            elif self._state.clock.uptime - pool.heard_at >= LOST_SECONDS:
                cause = f"its pool was silent for {LOST_SECONDS:g} s"
            else:
                continue
            if held := sum(len(worker.attempts) for worker in pool.workers.values()):
                log.warning("pool lost", pool=pool.id, actions=held)
            for worker in list(pool.workers.values()):
                self._remove_worker(worker, cause)
            if pool.peer:
                pool.peer.open = False
            del self._registry.pools[pool.id]

    def follow_rollbacks(self) -> None:
        """Go back to the remaining pools' definition, once those of a newer one have gone."""
        if self._state.clock.uptime < LOST_SECONDS:
            return
        queues = self._state.queues
        outdated = [
            queues.latest(offered)
            for name, offered in self._registry.offers().items()
            if name not in queues.by_name or queues.by_name[name].definition not in offered
        ]
        try:
            queues.adopt(outdated)
        except SetupError as error:
            log.debug("the newer definition stays in force", reason=str(error))
