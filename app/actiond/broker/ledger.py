"""Moves actions from phase to phase, and records each move as an event."""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeVar, cast

from actiond.broker.actions.subscriptions import Feed, Waiters
from actiond.broker.clock import Clock
from actiond.broker.keeping import keep_in_force
from actiond.broker.options import BrokerOptions
from actiond.broker.rules.base import Rule, concerned, marks_of, overriding
from actiond.broker.scheduling.queues import Queue, Queues
from actiond.broker.timings import Timings
from actiond.model.action.lifecycle import FINAL, MOVES, Phase
from actiond.model.action.record import Record
from actiond.model.action.rendering import status_members, with_status
from actiond.model.templates.policy import Policy
from actiond.store.store import Store
from actiond.store.tables.events import Kind
from actiond.wire.calls import ActionView, Event

RuleT = TypeVar("RuleT", bound=Rule)


class Ledger:
    def __init__(self, store: Store, clock: Clock, options: BrokerOptions) -> None:
        self.store = store
        self.clock = clock
        self.options = replace(options, keep=keep_in_force(options, store.settings))
        self.queues = Queues(store)
        self.feed = Feed()
        self.waits, self.runs = Timings(), Timings()
        self.waiters = Waiters()
        # The queues that have had a ready action since the dispatcher last found them empty.
        self.stocked = {name for name, counts in store.counts.of.items() if counts["ready"]}
        self.disk_allowance = sys.maxsize  # how many more results the disk has room for
        self.removed_blobs: list[str] = []  # whose bytes may go, once this turn is committed
        self.to_publish: list[tuple[str, str]] = []  # agents and events, likewise
        self.rules_for: dict[str, list[Rule]] = {}  # by hook
        self.rules: dict[type, Rule] = {}
        self._later: deque[Callable[[], None]] = deque()
        self.queues.on_change.append(self._match_rules_to_queues)

    def follow(self, rules: list[Rule]) -> None:
        self.rules = {type(rule): rule for rule in rules}
        hooks = ("check", "accepted", "holds", "moved", "allowance", "tick")
        self.rules_for = {hook: overriding(rules, hook) for hook in hooks}
        self._marks, self._unmarked = marks_of(rules)
        self._match_rules_to_queues()

    def _match_rules_to_queues(self) -> None:
        queues, rules_for = self.queues.by_name.values(), self.rules_for
        self._bounding = {q.name: concerned(rules_for["allowance"], q) for q in queues}
        self._followed = {q.name for q in queues if concerned(rules_for["moved"], q)}

    def rule(self, kind: type[RuleT]) -> RuleT:
        return cast(RuleT, self.rules[kind])

    def later(self, step: Callable[[], None]) -> None:
        """Do this when the change under way is complete, and in the same commit."""
        self._later.append(step)

    def settle(self) -> None:
        while self._later:
            self._later.popleft()()

    def policy(self, record: Record) -> Policy:
        return self.queues.by_name[record.queue].policy

    def holdup(self, queue: Queue | None) -> str:
        """What the ready actions of this queue wait for."""
        if queue and queue.paused:
            return "resume"
        return "limit" if queue and self.allowance(queue, 1) == 0 else "worker"

    def allowance(self, queue: Queue, wanted: int) -> int:
        """How many of so many actions may start now."""
        if queue.paused:
            return 0
        wanted = max(0, min(wanted, self.disk_allowance))
        for rule in self._bounding[queue.name]:
            wanted = max(0, min(wanted, rule.allowance(queue)))
        return wanted

    def add(self, record: Record, body: str) -> None:
        record.phase = self._place_in_line(record)
        self.store.actions.add(record, body)
        self._moved(record, None)

    def move(self, record: Record, phase: Phase) -> None:
        previous = record.phase
        if phase not in MOVES[previous]:
            raise AssertionError(f"action {record.id} cannot go from {previous} to {phase}")
        record.phase = phase
        self.store.actions.save(record)
        self._moved(record, previous)

    def _moved(self, record: Record, previous: Phase | None) -> None:
        phase = record.phase
        self.store.counts.move(record.queue, previous, phase)
        if phase == "ready":
            self.stocked.add(record.queue)
        elif phase == "assigned":
            self.disk_allowance -= 1
        if self._marks(record) != self._unmarked or record.queue in self._followed:
            for rule in self.rules_for["moved"]:
                rule.moved(record, previous)

    def wait(self, record: Record) -> None:
        """Put it in line."""
        self.move(record, self._place_in_line(record))

    def _place_in_line(self, record: Record) -> Phase:
        for rule in self.rules_for["holds"]:
            if phase := rule.holds(record):
                return phase
        return "ready"

    def finish(
        self, record: Record, phase: Phase, error: str | None = None, handled: str | None = None
    ) -> None:
        record.ended_at = self.clock.now
        record.error = error
        record.has_handled = handled is not None
        self.move(record, phase)
        self._log(record, "final", self.status(record), handled)
        self.waiters.ended(record.seq)

    def announce(self, record: Record) -> str:
        status = self.status(record)
        self._log(record, "status", status)
        return status

    def report(self, record: Record, kind: Literal["progress", "output"], data: str) -> None:
        """Store and publish what an attempt says."""
        if kind == "progress":
            if record.progress_events >= self.options.limits.max_progress_events:
                self._publish(record, 0, kind, data)
                return
            record.progress_events += 1
        self._log(record, kind, data)

    def repeat_status(self, record: Record) -> None:
        self._publish(record, 0, "status", self.status(record))

    def _log(self, record: Record, kind: Kind, data: str, handled: str | None = None) -> None:
        if record.callback_of:
            return  # nobody can see it
        store = self.store
        store.last_event += 1
        record.last_event = store.last_event
        store.actions.save(record)
        store.events.add(record.last_event, record.seq, kind, data, handled)
        if self.feed.is_watched or self.options.publish:
            self._publish(record, record.last_event, kind, data, handled)

    def _publish(
        self, record: Record, event_id: int, kind: Kind, data: str, handled: str | None = None
    ) -> None:
        topics = self.feed.watching(record)
        for_subscribers = self.options.publish and not record.callback_of
        if topics or for_subscribers:
            body = handled or self.store.actions.body(record)
            event = public_event(record, event_id, kind, data, body)
            self.feed.publish(topics, event)
            if for_subscribers:
                self.to_publish.append((record.agent or "", event.data))

    def status(self, record: Record) -> str:
        holdup = "worker"
        if record.phase in ("ready", "parked"):
            holdup = self.holdup(self.queues.by_name.get(record.queue))
        next_ids = self.store.actions.next_ids(record)
        return status_members(record, holdup, next_ids, self.options.keep)

    def view(self, record: Record, status: str | None = None) -> ActionView:
        document = with_status(self.store.latest_body(record), status or self.status(record))
        return view_of(record, document)


def view_of(record: Record, document: str) -> ActionView:
    return ActionView(record.id, record.queue, document, record.phase in FINAL, owner=record.owner)


def public_event(record: Record, event_id: int, kind: Kind, data: str, body: str) -> Event:
    if kind == "progress" or kind == "output":
        return Event(event_id, record.id, kind, data)
    return Event(event_id, record.id, "status", with_status(body, data), final=kind == "final")
