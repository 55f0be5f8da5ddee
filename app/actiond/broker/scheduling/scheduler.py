"""Assigns ready actions to workers, at the end of each turn. Queues take turns, as do workers."""

from collections import defaultdict, deque

from msgspec.structs import replace

from actiond.broker.actions.events import EventLog
from actiond.broker.actions.transitions import Transitions, count_attempt
from actiond.broker.peers.registry import QUIET_SECONDS, RemoteWorker, WorkerRegistry
from actiond.broker.queues import Queue
from actiond.broker.rule_set import RuleSet
from actiond.broker.scheduling.prefetch import room_for_prefetch
from actiond.broker.state import BrokerState
from actiond.model.action.record import AttemptState, Record
from actiond.model.action.rendering import without_stack
from actiond.model.action.secret_inputs import revealed
from actiond.model.json.codec import dumps, loads
from actiond.wire.work import Assign

# A queue of low concurrency needs a nearly empty process. After it has waited this long, other
# queues stop filling one of the processes.
STARVATION_SECONDS = 1.0
_READ_BATCH_SIZE = 64
_MAX_SKIPPED = 256


class Scheduler:
    def __init__(
        self,
        state: BrokerState,
        registry: WorkerRegistry,
        rules: RuleSet,
        transitions: Transitions,
        events: EventLog,
    ) -> None:
        self._state = state
        self._registry = registry
        self._rules = rules
        self._transitions = transitions
        self._events = events
        self._ready: dict[Queue, deque[Record]] = {}  # the next ready actions, as read this turn
        # No free worker takes these ready actions, because its handler lacks one of their inputs.
        self._skipped: defaultdict[Queue, list[Record]] = defaultdict(list)

    def assign(self) -> None:
        if self._state.ready_queues and self._registry.candidates:
            self._fill_free_slots()
            self._prefetch()
            self._ready.clear()
            if self._skipped:
                self._fail_those_that_no_pool_takes()
        self._registry.changed_this_turn.clear()

    def available_slots(self, queue: Queue) -> int:
        """Return how many of the queue's ready actions may start now."""
        return self._rules.available_slots(queue, queue.counts["ready"])

    def _fill_free_slots(self) -> None:
        registry = self._registry
        workers = [
            worker
            for worker in registry.candidates
            if worker.has_room(len(worker.attempts) + 1) and registry.takes_work(worker)
        ]
        registry.candidates = dict.fromkeys(workers)
        queues = self._startable_queues()
        while queues and workers:
            queue = queues.popleft()
            if self._start_one(queue, workers):
                queues.append(queue)

    def _prefetch(self) -> None:
        registry, queues = self._registry, self._startable_queues()
        room = {
            worker: room_for_prefetch(worker, self._state.queues.by_name, list(queues), self._rules)
            for worker in registry.changed_this_turn
            if queues and registry.takes_work(worker)
        }
        able = {queue: [w for w in room if queue.name in w.concurrency] for queue in queues}
        while queues:
            queue = queues.popleft()
            worker = max(able[queue], key=room.__getitem__, default=None)
            if worker and room[worker] > 0 and queue.counts["ready"]:
                if not self._ready.get(queue):
                    self._read_ready(queue, sum(max(0, room[each]) for each in able[queue]))
                record = self._next_for(queue, [worker])
                if record is None or record.crashes:  # After a crash, an action runs alone.
                    return
                room[worker] -= 1
                self._send(queue, worker, worker.concurrency[queue.name], prefetched=True)
                queues.append(queue)

    def _startable_queues(self) -> deque[Queue]:
        """Return them with the one that was served longest ago first."""
        queues = [self._state.queues.by_name.get(name) for name in self._state.ready_queues]
        ready = [queue for queue in queues if queue and queue.counts["ready"]]
        self._state.ready_queues = {queue.name for queue in ready}
        return deque(sorted(filter(self.available_slots, ready), key=lambda each: each.last_token))

    def _start_one(self, queue: Queue, workers: list[RemoteWorker]) -> bool:
        able = [worker for worker in workers if queue.name in worker.concurrency]
        if not able or not self.available_slots(queue):
            queue.starved_since = None
            return False
        # The sort is stable, so among equally busy workers the least recently used comes first.
        able.sort(key=lambda worker: len(worker.attempts))
        if not self._ready.get(queue):
            self._read_ready(queue, sum(worker.concurrency[queue.name] for worker in able))
        if (record := self._next_for(queue, able)) is None:
            return False
        able = [worker for worker in able if not worker.pool.drops_input_of(record)]
        for worker in able:
            # An action whose worker died runs alone, so that it takes no other with it again.
            concurrency = 1 if record.crashes else worker.concurrency[queue.name]
            if worker.has_room(concurrency):
                self._send(queue, worker, concurrency)
                workers.remove(worker)
                if worker.has_room(concurrency):
                    workers.append(worker)
                return True
        now = self._state.clock.uptime
        if queue.starved_since is None:
            queue.starved_since = now
        elif now - queue.starved_since > STARVATION_SECONDS:
            workers.remove(able[0])
        return False

    def _read_ready(self, queue: Queue, wanted: int) -> None:
        limit = min(wanted, self.available_slots(queue), _READ_BATCH_SIZE)
        skipped = len(self._skipped.get(queue, ()))
        actions = self._state.store.actions
        ready = actions.next_ready(queue.name, skipped + limit, queue.counts["ready"])
        self._ready[queue] = deque(ready[skipped:])

    def _next_for(self, queue: Queue, workers: list[RemoteWorker]) -> Record | None:
        """Return the first action that one of the workers takes, unless it has expired."""
        while ready := self._ready[queue]:
            record = ready[0]
            if not all(worker.pool.drops_input_of(record) for worker in workers):
                expires_at = record.expires_at
                return record if expires_at is None or expires_at > self._state.clock.now else None
            self._skipped[queue].append(ready.popleft())
            if not ready and len(self._skipped[queue]) < _MAX_SKIPPED:
                self._read_ready(queue, _READ_BATCH_SIZE)
        return None

    def _fail_those_that_no_pool_takes(self) -> None:
        skipped, self._skipped = self._skipped, defaultdict(list)
        if self._state.clock.uptime < QUIET_SECONDS:
            return  # The broker has just started, and other pools may be about to reconnect.
        for queue, records in skipped.items():
            pools = self._registry.pools_that_may_serve(queue.name)
            for record in records:
                reasons = [pool.drops_input_of(record) for pool in pools]
                if reasons and all(reasons) and record.phase == "ready":
                    self._transitions.fail(record, "InvalidInput", reasons[-1] or "")
                    self._state.run_deferred()

    def _send(
        self, queue: Queue, worker: RemoteWorker, concurrency: int, prefetched: bool = False
    ) -> None:
        store, registry, now = self._state.store, self._registry, self._state.clock.now
        record = self._ready[queue].popleft()
        store.last_token += 1
        queue.last_token = token = store.last_token
        queue.starved_since = None
        self._state.disk_slots -= 1
        state = AttemptState(token, worker.pool.id, worker.id, now, concurrency, prefetched)
        registry.hold(record, state, worker)
        registry.candidates.pop(worker, None)
        registry.candidates[worker] = registry.changed_this_turn[worker] = None
        self._transitions.move(record, "assigned")
        once_active = replace(record, phase="active")
        count_attempt(once_active, now)
        body = revealed(store.actions.body(record), store.actions.secrets(record))
        worker.send(
            Assign(
                token,
                queue.name,
                self._events.render(once_active, body),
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
        store = self._state.store
        needs = map(store.actions.by_seq, store.dependencies.needs_of(record.seq))
        return tuple(self._events.render(_without_traceback(need)) for need in needs if need)


def _without_traceback(record: Record) -> Record:
    error = record.error and dumps(without_stack(loads(record.error)))
    return replace(record, error=error)
