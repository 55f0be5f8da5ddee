"""The figures of each queue, for those who ask and those who watch."""

from collections import Counter

from msgspec.structs import replace

from actiond.broker.ledger import Ledger
from actiond.broker.peers.peer import Peer
from actiond.broker.peers.registry import Fleet
from actiond.broker.scheduling.queues import Queue
from actiond.wire.calls import Queues, QueueStats

PUSH_SECONDS = 0.1


class Figures:
    def __init__(self, ledger: Ledger, fleet: Fleet) -> None:
        self._ledger = ledger
        self._fleet = fleet
        self.watchers: set[Peer] = set()
        self._pushed: list[QueueStats] | None = None
        self._next_push = 0.0
        self.followed = False  # by the process that embeds the broker
        self.changed: list[QueueStats] | None = None  # for it to take, after the commit

    def current(self) -> list[QueueStats]:
        workers, ready = Counter[str](), Counter[str]()
        for worker in self._fleet.workers.values():
            if self._fleet.is_present(worker.pool):
                workers.update(worker.concurrency.keys())
            if self._fleet.takes_work(worker):
                ready.update(name for name, n in worker.concurrency.items() if worker.has_room(n))
        return [
            QueueStats(
                name,
                waiting=sum(queue.counts[p] for p in ("blocked", "parked", "ready", "assigned")),
                delayed=queue.counts["delayed"],
                active=queue.counts["active"],
                workers=workers[name],
                ready_workers=ready[name],
                paused=queue.paused,
                oldest_waiting_seconds=self._oldest_wait(queue),
                completed=queue.counts["completed"],
                failed=queue.counts["failed"],
                canceled=queue.counts["canceled"],
            )
            for name, queue in sorted(self._ledger.queues.public().items())
        ]

    def _oldest_wait(self, queue: Queue) -> float:
        now, actions = self._ledger.clock.now, self._ledger.store.actions
        oldest = [actions.oldest(queue.name, p) for p in ("ready", "parked") if queue.counts[p]]
        return round(max([0.0, *(now - record.ready_at for record in oldest if record)]), 3)

    def push_changes(self) -> None:
        now = self._ledger.clock.serving
        if not (self.watchers or self.followed):
            self._pushed = None
        elif now >= self._next_push:
            self._next_push = now + PUSH_SECONDS
            figures = self.current()
            # The passing of time is no change.
            timeless = [replace(queue, oldest_waiting_seconds=0.0) for queue in figures]
            if timeless != self._pushed:
                self._pushed, self.changed = timeless, figures
                for peer in self.watchers:
                    peer.send(Queues(figures))
