"""The pools and workers that the broker knows of, and the attempts that they hold."""

from dataclasses import dataclass, field

from msgspec import Struct

from actiond.broker.clock import Clock
from actiond.broker.peers.peer import Peer
from actiond.model.action.given import why_not_taken
from actiond.model.action.record import AttemptState, Record
from actiond.model.templates.definition import Definition
from actiond.wire.session import Message
from actiond.wire.work import Kill, PoolHello, Process

# A pool this quiet gets no new work, and its definitions no longer count.
QUIET_SECONDS = 3.0


@dataclass(eq=False)
class Pool:
    id: str
    heard_at: float  # serving time
    peer: Peer | None = None
    hello: PoolHello | None = None
    draining: bool = False
    is_gone: bool = False  # with an earlier run of the service, so there is no waiting for it
    processes: list[Process] = field(default_factory=list)
    workers: dict[str, "Worker"] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)  # those of its hello

    def drops_input_of(self, record: Record) -> str | None:
        """Say which value this pool's handler would run the action without, if any."""
        definition = self.definitions.get(record.queue) if record.given else None
        return why_not_taken(record.given, definition.input_schema) if definition else None

    def send(self, message: Message) -> None:
        if self.peer:
            self.peer.send(message)


class Attempt(Struct, eq=False):
    record: Record
    holder: AttemptState
    worker: "Worker"
    heard_at: float  # serving time of its assignment, or of its last report
    repeated_at: float = 0.0  # serving time at which its Active status was last sent


@dataclass(eq=False)
class Worker:
    id: str
    pool: Pool
    peer: Peer | None = None
    concurrency: dict[str, int] = field(default_factory=dict)
    attempts: dict[int, Attempt] = field(default_factory=dict)  # by token, oldest first
    retiring: bool = False
    doomed: bool = False  # its supervisor is to kill it
    unresponsive: bool = False  # it has said nothing since a recall
    recalled_through: int = 0

    def send(self, message: Message) -> None:
        if self.peer:
            self.peer.send(message)

    def has_room(self, concurrency: int) -> bool:
        """Whether an attempt that allows this many at once could begin now."""
        held = len(self.attempts)
        return held < concurrency and all(
            held < attempt.holder.concurrency for attempt in self.attempts.values()
        )


class Fleet:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.pools: dict[str, Pool] = {}
        self.workers: dict[str, Worker] = {}
        self.attempts: dict[int, Attempt] = {}
        # Those that may have room, least recently used first. The dispatcher weeds out the rest.
        self.candidates: dict[Worker, None] = {}
        self.moving: dict[Worker, None] = {}  # those that ended or got an attempt in this turn

    def pool(self, pool_id: str) -> Pool:
        if pool_id not in self.pools:
            self.pools[pool_id] = Pool(pool_id, self._clock.serving)
        return self.pools[pool_id]

    def worker(self, pool_id: str, worker_id: str) -> Worker:
        if worker_id not in self.workers:
            pool = self.pool(pool_id)
            self.workers[worker_id] = pool.workers[worker_id] = Worker(worker_id, pool)
        return self.workers[worker_id]

    def remove(self, worker: Worker) -> None:
        del self.workers[worker.id], worker.pool.workers[worker.id]
        self.candidates.pop(worker, None)
        if worker.peer:
            worker.peer.open = False

    def is_present(self, pool: Pool) -> bool:
        connected = pool.peer is not None and pool.peer.open
        return connected and self._clock.serving - pool.heard_at < QUIET_SECONDS

    def takes_work(self, worker: Worker) -> bool:
        return (
            worker.peer is not None
            and worker.peer.open
            and not (worker.retiring or worker.doomed or worker.unresponsive)
            and self.is_present(worker.pool)
        )

    def offers(self) -> dict[str, list[Definition]]:
        """What the pools that are here say of each type."""
        offers: dict[str, list[Definition]] = {}
        for pool in self.pools.values():
            if pool.hello and self.is_present(pool) and not pool.draining:
                for definition in pool.hello.definitions:
                    offers.setdefault(definition.name, []).append(definition)
        return offers

    def pools_that_may_serve(self, queue: str) -> list[Pool]:
        """One that has yet to say hello again may serve any queue."""
        return [
            pool
            for pool in self.pools.values()
            if not pool.draining and (pool.hello is None or queue in pool.definitions)
        ]

    def hold(self, record: Record, holder: AttemptState, worker: Worker) -> None:
        attempt = Attempt(record, holder, worker, self._clock.serving)
        record.holder = holder
        self.attempts[holder.token] = worker.attempts[holder.token] = attempt

    def release(self, attempt: Attempt) -> None:
        token = attempt.holder.token
        del self.attempts[token], attempt.worker.attempts[token]
        attempt.record.holder = None
        self.candidates[attempt.worker] = None

    def kill(self, worker: Worker) -> None:
        if not worker.doomed:
            worker.doomed = True
            worker.pool.send(Kill(worker.id))
