"""Tracks the events that gateways watch, and the actions whose end they wait for."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from typing import TypeAlias

from actiond.broker.peers.sessions import Peer
from actiond.model.action.record import Record
from actiond.store.tables.listing import Selection
from actiond.wire.calls import Event, Published

Topic: TypeAlias = tuple[Peer, int]


class Subscriptions:
    def __init__(self) -> None:
        self._selections: dict[Topic, Selection] = {}
        self._by_action: dict[int | None, set[Topic]] = {}  # None is for filters.
        self._pending: defaultdict[Topic, list[Event]] = defaultdict(list)

    @property
    def is_watched(self) -> bool:
        return bool(self._selections)

    def watch(self, topic: Topic, selection: Selection) -> None:
        self.unwatch(topic)
        self._selections[topic] = selection
        self._by_action.setdefault(selection.action, set()).add(topic)

    def unwatch(self, topic: Topic) -> None:
        if selection := self._selections.pop(topic, None):
            topics = self._by_action[selection.action]
            topics.remove(topic)
            if not topics:
                del self._by_action[selection.action]

    def forget(self, peer: Peer) -> None:
        for topic in [topic for topic in self._selections if topic[0] is peer]:
            self.unwatch(topic)

    def watching(self, record: Record) -> list[Topic]:
        topics = list(self._by_action.get(record.seq, ()))
        for topic in self._by_action.get(None, ()):
            if self._selections[topic].matches(record):
                topics.append(topic)
        return topics

    def publish(self, topics: list[Topic], event: Event) -> None:
        for topic in topics:
            self._pending[topic].append(event)

    def flush(self) -> None:
        for (peer, number), events in self._pending.items():
            peer.send(Published(number, events))
        self._pending.clear()


class Waiters:
    """Holds each answer until its action ends, or until its deadline."""

    def __init__(self) -> None:
        self._by_action: dict[int, dict[int, Callable[[], None]]] = {}
        self._deadlines: list[tuple[float, int, int]] = []
        self._tickets = 0

    def add(self, action: int, deadline: float, answer: Callable[[], None]) -> None:
        self._tickets += 1
        self._by_action.setdefault(action, {})[self._tickets] = answer
        heapq.heappush(self._deadlines, (deadline, action, self._tickets))
        if self._tickets % 10_000 == 0:
            # Most waiters are answered long before their deadline, so drop their entries.
            self._deadlines = [entry for entry in self._deadlines if entry[1] in self._by_action]
            heapq.heapify(self._deadlines)

    def ended(self, action: int) -> None:
        if action in self._by_action:
            for answer in self._by_action.pop(action).values():
                answer()

    def shift(self, seconds: float) -> None:
        self._deadlines = [(at + seconds, action, ticket) for at, action, ticket in self._deadlines]
        heapq.heapify(self._deadlines)

    def expire(self, now: float) -> None:
        while self._deadlines and self._deadlines[0][0] <= now:
            _, action, ticket = heapq.heappop(self._deadlines)
            if waiting := self._by_action.get(action):
                waiting.pop(ticket)()
                if not waiting:
                    del self._by_action[action]
