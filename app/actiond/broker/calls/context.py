"""One call being answered: who makes it, and the parts of the broker that answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

from actiond.broker.actions.batch import Sender
from actiond.broker.actions.cancellation import Stopping
from actiond.broker.actions.intake import Intake
from actiond.broker.io.reads import EventRead, ListRead, PendingRead
from actiond.broker.ledger import Ledger
from actiond.broker.peers.peer import Peer
from actiond.broker.peers.registry import Fleet
from actiond.broker.peers.validation.fields import vetted_name, vetted_text
from actiond.broker.stats import Figures
from actiond.model.action.record import Record
from actiond.model.errors import RequestError
from actiond.store.tables.listing import Selection
from actiond.wire import calls

LARGEST_ID = 2**63 - 1
_NO_ACTION = -1
_LONGEST_OWNER = 400


@dataclass
class Parts:
    ledger: Ledger
    fleet: Fleet
    intake: Intake
    stopping: Stopping
    figures: Figures
    send_registry: Callable[[], None]
    reads: list[PendingRead] = field(default_factory=list)


class CallContext:
    __slots__ = ("ledger", "parts", "peer", "request", "store")

    def __init__(self, parts: Parts, peer: Peer, request: calls.Request) -> None:
        self.parts = parts
        self.ledger = parts.ledger
        self.store = parts.ledger.store
        self.peer = peer
        self.request = request

    def vet(self) -> None:
        if self.request.owner:
            self.request.owner = vetted_name("owner", self.request.owner, _LONGEST_OWNER)

    def answer(self, answer: calls.Answer) -> None:
        self.peer.send(calls.Reply(self.request.number, answer))

    def answer_from(self, read: ListRead | EventRead) -> None:
        self.parts.reads.append(PendingRead(self.peer.address, self.request.number, read))

    @property
    def only_owner(self) -> str | None:
        """Whose actions it is confined to."""
        return None if self.request.operator else self.request.owner

    def sender(self) -> Sender:
        return Sender(self.request.owner, self.request.operator)

    def find(self, name: str) -> Record | None:
        return self.store.find(
            vetted_text("action", name), self.request.owner, self.request.operator
        )

    def action(self, name: str) -> Record:
        if record := self.find(name):
            return record
        raise RequestError(404, f"no action has the id {name[:200]}")

    def selection(self, wanted: calls.Filter) -> Selection:
        action = None
        if wanted.action is not None:
            record = self.find(wanted.action)
            action = record.seq if record else _NO_ACTION
        parent = self.find(wanted.parent) if wanted.parent else None
        return Selection(
            self.only_owner,
            action,
            wanted.type and vetted_text("filter.type", wanted.type),
            wanted.agent and vetted_text("filter.agent", wanted.agent),
            parent.iri if parent else wanted.parent and vetted_text("filter.parent", wanted.parent),
            wanted.status,
        )


# A handler returns None when its answer comes later, and refuses before it changes anything.
Handler = Callable[[CallContext, Any], calls.Answer | None]
HandlerT = TypeVar("HandlerT", bound=Handler)
HANDLERS: dict[type, Handler] = {}


def answers(handler: HandlerT) -> HandlerT:
    """Make this the handler for the type of its `call` parameter."""
    HANDLERS[get_type_hints(handler)["call"]] = handler
    return handler
