"""Answers the calls of gateways."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from actiond.broker.figures import Figures
from actiond.broker.fleet import Fleet
from actiond.broker.intake import Intake, Sender
from actiond.broker.ledger import Ledger
from actiond.broker.peers import Peer
from actiond.broker.reads import EventRead, ListRead, PendingRead
from actiond.broker.stopping import Stopping
from actiond.model.lifecycle import FINAL
from actiond.model.problems import Fault, Refused
from actiond.model.record import Record
from actiond.store.listing import Selection
from actiond.wire import calls
from actiond.wire.session import Message

_NO_ACTION = -1
_LARGEST_ID = 2**63 - 1


@dataclass(slots=True)
class Caller:
    peer: Peer
    request: calls.Request

    def answer(self, answer: calls.Answer) -> None:
        self.peer.send(calls.Reply(self.request.number, answer))

    @property
    def only_owner(self) -> str | None:
        """Whose actions it is confined to."""
        return None if self.request.operator else self.request.owner


class FromGateways:
    def __init__(
        self, ledger: Ledger, fleet: Fleet, intake: Intake, stopping: Stopping, figures: Figures
    ) -> None:
        self._ledger = ledger
        self._store = ledger.store
        self._fleet = fleet
        self._intake = intake
        self._stopping = stopping
        self._figures = figures
        self._gateways: set[Peer] = set()
        self.reads: list[PendingRead] = []
        ledger.queues.on_change.append(self._send_registry)
        # A handler returns None when its answer comes later.
        self._handlers: dict[type, Callable[[Caller, Any], calls.Answer | None]] = {
            calls.Submit: self._submit,
            calls.Get: self._get,
            calls.Cancel: self._cancel,
            calls.ListActions: self._list,
            calls.Watch: self._watch,
            calls.FindByEvent: self._find_by_event,
            calls.ReadEvents: self._read_events,
            calls.GetQueues: self._queues,
            calls.AddBlob: self._add_blob,
            calls.GetBlob: self._get_blob,
            calls.AddFirstKey: self._add_first_key,
            calls.CheckHealth: self._health,
        }

    def hello(self, peer: Peer) -> None:
        self._gateways.add(peer)
        peer.send(self._registry())

    def forget(self, peer: Peer) -> None:
        if peer in self._gateways:
            self._gateways.remove(peer)
            self._figures.watchers.discard(peer)
            self._ledger.feed.forget(peer)

    def apply(self, peer: Peer, message: Message) -> None:
        if isinstance(message, calls.Request):
            caller = Caller(peer, message)
            try:
                answer = self._handlers[type(message.call)](caller, message.call)
            except Refused as refusal:
                answer = calls.Problem(refusal.status, refusal.detail, tuple(refusal.faults))
            if answer is not None:
                caller.answer(answer)
        elif isinstance(message, calls.Unwatch):
            self._ledger.feed.unwatch((peer, message.topic))

    def _registry(self) -> calls.Registry:
        keys = [calls.Key(*row) for row in self._store.keys.valid()]
        return calls.Registry(self._ledger.queues.definitions(), keys, self._store.keys.any_ever())

    def _send_registry(self) -> None:
        registry = self._registry()
        for peer in self._gateways:
            peer.send(registry)

    def _find(self, caller: Caller, name: str) -> Record | None:
        return self._store.find(name, caller.request.owner, caller.request.operator)

    def _action(self, caller: Caller, name: str) -> Record:
        if record := self._find(caller, name):
            return record
        raise Refused(404, f"no action has the id {name[:200]}")

    def _submit(self, caller: Caller, call: calls.Submit) -> calls.Actions:
        cancels = call.cancels or {}
        items = iter(call.items)
        submissions, places = [], []
        to_cancel: dict[int, Record] = {}
        for index in range(len(call.items) + len(cancels)):
            place = f"/{index}" if call.batch else ""
            cancel = cancels.get(index)
            if cancel and (record := self._find(caller, cancel.object)):
                self._stopping.check_cancelable(record)
                to_cancel[index] = record
            elif submission := (cancel.submission if cancel else next(items)):
                submissions.append(submission)
                places.append(place)
            elif cancel and cancel.refusal:
                unknown = Fault(f"{place}/object", f"no action has the @id {cancel.object[:200]}")
                raise Refused(422, unknown.detail, [unknown, *cancel.refusal.faults])
        sender = Sender(caller.request.owner, caller.request.operator, call.uploads)
        views = []
        for accepted in self._intake.accept(self._intake.check(sender, submissions, places)):
            views.append(self._ledger.view(accepted.record, accepted.status))
            views[-1].duplicate = accepted.duplicate
        for index, record in to_cancel.items():
            self._stopping.cancel(record)
            views.insert(index, self._ledger.view(record))
        return calls.Actions(views)

    def _get(self, caller: Caller, call: calls.Get) -> calls.Actions | None:
        record = self._action(caller, call.action)
        if record.phase in FINAL or not call.wait > 0:
            return calls.Actions([self._ledger.view(record)])
        seq = record.seq

        def answer() -> None:
            if latest := self._store.actions.by_seq(seq):
                caller.answer(calls.Actions([self._ledger.view(latest)]))

        self._ledger.waiters.add(seq, self._ledger.clock.now + call.wait, answer)
        return None

    def _cancel(self, caller: Caller, call: calls.Cancel) -> calls.Actions:
        record = self._action(caller, call.action)
        self._stopping.check_cancelable(record)
        self._stopping.cancel(record, call.force)
        return calls.Actions([self._ledger.view(record)])

    def _selection(self, caller: Caller, wanted: calls.Filter) -> Selection:
        action = None
        if wanted.action is not None:
            record = self._find(caller, wanted.action)
            action = record.seq if record else _NO_ACTION
        parent = self._find(caller, wanted.parent) if wanted.parent else None
        return Selection(
            caller.only_owner,
            action,
            wanted.type,
            wanted.agent,
            parent.iri if parent else wanted.parent,
            wanted.status,
        )

    def _read_later(self, caller: Caller, read: ListRead | EventRead) -> None:
        self.reads.append(PendingRead(caller.peer.address, caller.request.number, read))

    def _list(self, caller: Caller, call: calls.ListActions) -> None:
        ledger = self._ledger
        holdups = {name: ledger.holdup(queue) for name, queue in ledger.queues.by_name.items()}
        before = _LARGEST_ID if call.before is None else min(call.before, _LARGEST_ID)
        selection = self._selection(caller, call.filter)
        read = ListRead(selection, before, call.limit, holdups, ledger.options.keep)
        self._read_later(caller, read)

    def _read_events(self, caller: Caller, call: calls.ReadEvents) -> None:
        if call.filter.action is not None:
            self._action(caller, call.filter.action)
        after = min(call.after, _LARGEST_ID)
        self._read_later(caller, EventRead(self._selection(caller, call.filter), after))

    def _watch(self, caller: Caller, call: calls.Watch) -> calls.Watching:
        watching = calls.Watching(self._store.last_event, self._store.forgotten_event)
        if call.filter.action is not None:
            record = self._action(caller, call.filter.action)
            watching.action = record.id
            watching.final = record.last_event if record.phase in FINAL else None
        self._ledger.feed.watch((caller.peer, call.topic), self._selection(caller, call.filter))
        return watching

    def _find_by_event(self, caller: Caller, call: calls.FindByEvent) -> calls.Actions:
        event = self._store.events.get(min(call.event, _LARGEST_ID))
        record = self._store.actions.by_seq(event.action) if event else None
        if record is None or caller.only_owner not in (None, record.owner):
            raise Refused(404, f"no stored event has the id {call.event}")
        return calls.Actions([self._ledger.view(record)])

    def _queues(self, caller: Caller, call: calls.GetQueues) -> calls.Queues:
        if call.watch:
            self._figures.watchers.add(caller.peer)
        elif call.watch is not None:
            self._figures.watchers.discard(caller.peer)
        return calls.Queues(self._figures.current())

    def _add_blob(self, caller: Caller, call: calls.AddBlob) -> calls.Done:
        self._store.files.add(call.blob, caller.request.owner, self._ledger.clock.now)
        return calls.Done()

    def _get_blob(self, caller: Caller, call: calls.GetBlob) -> calls.FoundBlob:
        if blob := self._store.files.get(call.id, caller.only_owner):
            return calls.FoundBlob(blob)
        raise Refused(404, f"no file has the id {call.id[:200]}")

    def _add_first_key(self, _: Caller, call: calls.AddFirstKey) -> calls.KeyAdded:
        key, keys = call.key, self._store.keys
        if not keys.any_ever():
            keys.add(key.digest, key.name, key.role, self._ledger.clock.now)
            self._send_registry()
        return calls.KeyAdded(any(digest == key.digest for _, _, digest in keys.valid()))

    def _health(self, _: Caller, __: calls.CheckHealth) -> calls.Health:
        self._store.keys.any_ever()  # any read shows that the store answers
        return calls.Health(
            [
                pool.hello.name
                for pool in self._fleet.pools.values()
                if pool.hello
                and self._fleet.is_present(pool)
                and any(worker.peer for worker in pool.workers.values())
            ]
        )
