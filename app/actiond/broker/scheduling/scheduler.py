"""Gives ready actions to workers: queues take turns, and so do workers."""

from collections import defaultdict, deque

from msgspec.structs import replace

from actiond.broker.ledger import Ledger
from actiond.broker.peers.registry import QUIET_SECONDS, Fleet, Worker
from actiond.broker.scheduling.prefetch import room_for_reserve
from actiond.broker.scheduling.queues import Queue
from actiond.model.action.record import AttemptState, Record
from actiond.model.action.rendering import error_json, with_status, without_stack
from actiond.model.action.secret_inputs import revealed
from actiond.model.jsontext import dumps, loads
from actiond.wire.work import Assign

# How long a queue that needs an emptier process lets others keep filling it.
PATIENCE_SECONDS = 1.0
_MOST_READ_AT_ONCE = 64
_MOST_SKIPPED = 256


class Dispatcher:
    def __init__(self, ledger: Ledger, fleet: Fleet) -> None:
        self._ledger = ledger
        self._fleet = fleet
        self._lines: dict[Queue, deque[Record]] = {}
        # These are the ready actions that no free worker takes, as its version lacks an input.
        self._skipped: defaultdict[Queue, list[Record]] = defaultdict(list)

    def assign(self) -> None:
        if self._ledger.stocked and self._fleet.candidates:
            self._fill_free_places()
            self._fill_reserves()
            self._lines.clear()
            if self._skipped:
                self._fail_those_that_no_pool_takes()
        self._fleet.moving.clear()

    def _fill_free_places(self) -> None:
        workers = self._workers_with_room()
        queues = self._startable()
        while queues and workers:
            queue = queues.popleft()
            if self._start_one(queue, workers):
                queues.append(queue)

    def _fill_reserves(self) -> None:
        fleet, queues = self._fleet, self._startable()
        room = {
            worker: room_for_reserve(worker, self._ledger.queues.by_name, list(queues))
            for worker in fleet.moving
            if queues and fleet.takes_work(worker)
        }
        # A worker has no room if it serves a waiting queue with a limit or a rate.
        able = {queue: [w for w in room if queue.name in w.concurrency] for queue in queues}
        while queues:
            queue = queues.popleft()
            worker = max(able[queue], key=room.__getitem__, default=None)
            if worker and room[worker] > 0 and queue.counts["ready"]:
                if not self._lines.get(queue):
                    self._read_line(queue, sum(max(0, room[each]) for each in able[queue]))
                record = self._head(queue, [worker])
                if record is None or record.losses:  # the latter needs a worker to itself
                    return
                room[worker] -= 1
                self._send(queue, worker, worker.concurrency[queue.name], reserved=True)
                queues.append(queue)

    def _workers_with_room(self) -> list[Worker]:
        fleet = self._fleet
        workers = [
            worker
            for worker in fleet.candidates
            if worker.has_room(len(worker.attempts) + 1) and fleet.takes_work(worker)
        ]
        fleet.candidates = dict.fromkeys(workers)
        return workers

    def _startable(self) -> deque[Queue]:
        """In the order of their turns."""
        queues = [self._ledger.queues.by_name.get(name) for name in self._ledger.stocked]
        stocked = [queue for queue in queues if queue and queue.counts["ready"]]
        self._ledger.stocked = {queue.name for queue in stocked}
        return deque(sorted(filter(self.allowance, stocked), key=lambda queue: queue.last_turn))

    def allowance(self, queue: Queue) -> int:
        """How many of its actions may start now."""
        return self._ledger.allowance(queue, queue.counts["ready"])

    def _start_one(self, queue: Queue, workers: list[Worker]) -> bool:
        able = [worker for worker in workers if queue.name in worker.concurrency]
        if not able or not self.allowance(queue):
            queue.passed_over_since = None
            return False
        # Of equals, the sort keeps the least recently used first.
        able.sort(key=lambda worker: len(worker.attempts))
        if not self._lines.get(queue):
            self._read_line(queue, sum(worker.concurrency[queue.name] for worker in able))
        record = self._head(queue, able)
        if record is None:
            return False
        able = [worker for worker in able if not worker.pool.drops_input_of(record)]
        for worker in able:
            # An action whose worker died runs alone, so that it takes no other with it again.
            concurrency = 1 if record.losses else worker.concurrency[queue.name]
            if worker.has_room(concurrency):
                self._send(queue, worker, concurrency)
                workers.remove(worker)
                if worker.has_room(concurrency):
                    workers.append(worker)
                return True
        now = self._ledger.clock.serving
        if queue.passed_over_since is None:
            queue.passed_over_since = now
        elif now - queue.passed_over_since > PATIENCE_SECONDS:
            workers.remove(able[0])
        return False

    def _read_line(self, queue: Queue, wanted: int) -> None:
        limit = min(wanted, self.allowance(queue), _MOST_READ_AT_ONCE)
        skipped = len(self._skipped.get(queue, ()))
        ready = self._ledger.store.actions.next_ready(
            queue.name, skipped + limit, queue.counts["ready"]
        )
        self._lines[queue] = deque(ready[skipped:])

    def _head(self, queue: Queue, workers: list[Worker]) -> Record | None:
        """Return the first action that one of the workers takes, unless it has expired."""
        while line := self._lines[queue]:
            record = line[0]
            if not all(worker.pool.drops_input_of(record) for worker in workers):
                expires_at = record.expires_at
                return record if expires_at is None or expires_at > self._ledger.clock.now else None
            self._skipped[queue].append(line.popleft())
            if not line and len(self._skipped[queue]) < _MOST_SKIPPED:
                self._read_line(queue, _MOST_READ_AT_ONCE)
        return None

    def _fail_those_that_no_pool_takes(self) -> None:
        skipped, self._skipped = self._skipped, defaultdict(list)
        if self._ledger.clock.serving < QUIET_SECONDS:
            return  # The broker has just started, and other pools may be about to reconnect.
        for queue, records in skipped.items():
            pools = self._fleet.pools_that_may_serve(queue.name)
            for record in records:
                reasons = [pool.drops_input_of(record) for pool in pools]
                if reasons and all(reasons) and record.phase == "ready":
                    error = error_json("InvalidInput", reasons[-1] or "")
                    self._ledger.finish(record, "failed", error)
                    self._ledger.settle()

    def _send(self, queue: Queue, worker: Worker, concurrency: int, reserved: bool = False) -> None:
        ledger, store, fleet = self._ledger, self._ledger.store, self._fleet
        record = self._lines[queue].popleft()
        store.last_token += 1
        queue.last_turn = token = store.last_token
        queue.passed_over_since = None
        holder = AttemptState(
            token, worker.pool.id, worker.id, ledger.clock.now, concurrency, reserved
        )
        fleet.hold(record, holder, worker)
        fleet.candidates.pop(worker, None)
        fleet.candidates[worker] = fleet.moving[worker] = None
        ledger.move(record, "assigned")
        once_active = replace(record, phase="active")
        begin(once_active, ledger.clock.now)
        body = revealed(store.actions.body(record), store.actions.secrets(record))
        worker.send(
            Assign(
                token,
                queue.name,
                with_status(body, ledger.status(once_active)),
                once_active.attempt,
                concurrency,
                ("startTime",) * record.has_start_time + ("endTime",) * record.has_end_time,
                store.actions.state(record),
                self._waited_for(record) if record.dependencies else (),
                record.trace,
                record.idempotency_key,
                record.given,
            )
        )

    def _waited_for(self, record: Record) -> tuple[str, ...]:
        store = self._ledger.store
        needs = map(store.actions.by_seq, store.dependencies.needs_of(record.seq))
        return tuple(self._ledger.view(_as_handlers_see(need)).document for need in needs if need)


def _as_handlers_see(record: Record) -> Record:
    error = record.error and dumps(without_stack(loads(record.error)))
    return replace(record, error=error)


def begin(record: Record, now: float) -> None:
    """What a new attempt changes in its action."""
    record.attempt += 1
    record.error = record.progress = None
    if record.started_at is None:
        record.started_at = now
