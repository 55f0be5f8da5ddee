"""Keeps gateways told of the registry, and passes their calls to the handlers."""

from actiond.broker.calls import HANDLERS, Caller
from actiond.broker.calls.caller import Parts
from actiond.broker.exposure import check_exposure
from actiond.broker.figures import Figures
from actiond.broker.fleet import Fleet
from actiond.broker.intake import Intake
from actiond.broker.peers import Peer
from actiond.broker.stopping import Stopping
from actiond.broker.vetting.fields import Unfit
from actiond.broker.vetting.peers import refuse_stray
from actiond.broker.webhook_secret import prepare_webhook_secret
from actiond.model.problems import Refused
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
            caller = Caller(self.parts, peer, message)
            try:
                caller.vet()
                answer = HANDLERS[type(message.call)](caller, message.call)
            except Refused as refusal:
                answer = calls.Problem(refusal.status, refusal.detail, tuple(refusal.faults))
            except Unfit as fault:
                answer = calls.Problem(400, str(fault))
            if answer is not None:
                caller.answer(answer)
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
