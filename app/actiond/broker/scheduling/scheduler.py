"""Assigns ready actions to workers, at the end of each turn. Queues take turns, as do workers."""

import math
from collections import deque

from msgspec.structs import replace

from actiond.broker.actions.events import EventLog
from actiond.broker.actions.transitions import Transitions, count_attempt
from actiond.broker.peers.registry import QUIET_SECONDS, RemoteWorker, WorkerRegistry
from actiond.broker.queues import Queue
from actiond.broker.rule_set import RuleSet
from actiond.broker.scheduling.prefetch import room_for_prefetch
from actiond.broker.scheduling.ready_actions import ReadyActions
from actiond.broker.state import BrokerState
from actiond.model.action.record import AttemptState, Record
from actiond.model.action.rendering import without_stack
from actiond.model.action.secret_inputs import revealed
from actiond.model.json.codec import dumps, loads
from actiond.wire.work import Assign

# A queue of low concurrency needs a nearly empty process. After it has waited this long, other
# queues stop filling one of the processes.
STARVATION_SECONDS = 1.0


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
        self._ready = ReadyActions(state, rules)

    def assign(self) -> None:
        if self._state.ready_queues and self._registry.candidates:
            self._fill_free_slots()
            self._prefetch()
            self._fail_those_that_no_pool_takes(self._ready.end_turn())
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
                record = self._next_for(queue, [worker], room[worker] * len(able[queue]))
                if record is None or record.crashes:  # After a crash, an action runs alone.
                    return
                room[worker] -= 1
                self._send(record, worker, worker.concurrency[queue.name], prefetched=True)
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
        room = sum(worker.concurrency[queue.name] for worker in able)
        if (record := self._next_for(queue, able, room)) is None:
            return False
        able = [worker for worker in able if not worker.pool.drops_input_of(record)]
        for worker in able:
            # An action whose worker died runs alone, so that it takes no other with it again.
            concurrency = 1 if record.crashes else worker.concurrency[queue.name]
            if worker.has_room(concurrency):
                self._send(record, worker, concurrency)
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

    def _next_for(self, queue: Queue, workers: list[RemoteWorker], room: int) -> Record | None:
        """Return the first action that has not expired, and that one of the workers takes."""

        def may_start(record: Record) -> bool:
            if (record.expires_at or math.inf) <= self._state.clock.now:
                return False
            return not (record.given and all(w.pool.drops_input_of(record) for w in workers))

        return self._ready.first(queue, room, may_start)

    def _fail_those_that_no_pool_takes(self, skipped: list[Record]) -> None:
        if self._state.clock.uptime < QUIET_SECONDS:
            return  # The broker has just started, and other pools may be about to reconnect.
        for record in skipped:
            pools = self._registry.pools_that_may_serve(record.queue)
            reasons = [pool.drops_input_of(record) for pool in pools]
            if reasons and all(reasons) and record.phase == "ready":
                self._transitions.fail(record, "InvalidInput", reasons[-1] or "")
                self._state.run_deferred()

    def _send(
        self, record: Record, worker: RemoteWorker, concurrency: int, prefetched: bool = False
    ) -> None:
        store, registry, now = self._state.store, self._registry, self._state.clock.now
        queue = self._state.queues.by_name[record.queue]
        store.last_token += 1
        queue.last_token = token = store.last_token
        store.owners.of[queue.name][record.owner].last_token = token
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
