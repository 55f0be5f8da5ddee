"""Keeps gateways told of the registry, and passes their calls to the handlers."""

from actiond.broker.actions.cancellation import Stopping
from actiond.broker.actions.intake import Intake
from actiond.broker.calls import HANDLERS, CallContext
from actiond.broker.calls.context import Parts
from actiond.broker.io.exposure import check_exposure
from actiond.broker.peers.peer import Peer
from actiond.broker.peers.registry import Fleet
from actiond.broker.peers.validation.fields import Unfit
from actiond.broker.peers.validation.hellos import refuse_stray
from actiond.broker.stats import Figures
from actiond.broker.webhook_secret import prepare_webhook_secret
from actiond.model.errors import RequestError
from actiond.wire import calls
from actiond.wire.session import Message


class FromGateways:
    def __init__(self, fleet: Fleet, intake: Intake, stopping: Stopping, figures: Figures) -> None:
        self._ledger = intake.ledger
        store, options = self._ledger.store, self._ledger.options
        check_exposure(options, store.keys)
        prepare_webhook_secret(store.settings, is_given=options.has_webhook_secret)
        self._token_secret = store.settings.random("token_secret")
        self._gateways: set[Peer] = set()
        self.parts = Parts(self._ledger, fleet, intake, stopping, figures, self._send_registry)
        self._ledger.queues.on_change.append(self._send_registry)

    def hello(self, peer: Peer) -> None:
        self._gateways.add(peer)
        peer.send(self._registry())

    def forget(self, peer: Peer) -> None:
        if peer in self._gateways:
            self._gateways.remove(peer)
            self.parts.figures.watchers.discard(peer)
            self._ledger.feed.forget(peer)

    def apply(self, peer: Peer, message: Message) -> None:
        if isinstance(message, calls.Request):
            context = CallContext(self.parts, peer, message)
            try:
                context.vet()
                answer = HANDLERS[type(message.call)](context, message.call)
            except RequestError as refusal:
                answer = calls.Problem(refusal.status, refusal.detail, tuple(refusal.faults))
            except Unfit as fault:
                answer = calls.Problem(400, str(fault))
            if answer is not None:
                context.answer(answer)
        elif isinstance(message, calls.Unwatch):
            self._ledger.feed.unwatch((peer, message.topic))
        else:
            refuse_stray(peer.send, message, "client")

    def _registry(self) -> calls.Registry:
        keys = self._ledger.store.keys
        definitions = self._ledger.queues.definitions()
        return calls.Registry(definitions, keys.valid(), keys.any_ever(), self._token_secret)

    def _send_registry(self) -> None:
        registry = self._registry()
        for peer in self._gateways:
            peer.send(registry)
