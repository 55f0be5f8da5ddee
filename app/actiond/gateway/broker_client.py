"""Calls to the broker: one batch for each turn of the loop, and resent in each new session."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar, cast

from actiond.gateway.auth.principal import Principal
from actiond.model.errors import RequestError
from actiond.wire import calls
from actiond.wire.session import PING_SECONDS, Greeting, Message
from actiond.wire.transport.leader_connection import LeaderConnection

PATIENCE_SECONDS = 5.0
_CLOSING_PATIENCE_SECONDS = 1.5
_UNAWAITED = 0
# Sent without waiting for the loop's turn to end, so that the broker works while this reads on.
_EARLY_BATCH = 12

AnswerT = TypeVar("AnswerT", bound=Message)


class BrokerUnavailable(RequestError):
    def __init__(self) -> None:
        super().__init__(
            503,
            "the broker does not answer. Try again; a submit may have been stored, "
            "so send it with the same @id or Idempotency-Key",
        )


class BrokerClient:
    """`on_push` gets each message that is not a reply, greetings included."""

    def __init__(self, url: str, curve: str | None, on_push: Callable[[Message], None]) -> None:
        self._link = LeaderConnection(url, curve)
        self._on_push = on_push
        self._loop = asyncio.get_running_loop()
        self._pending: dict[int, tuple[calls.Request, asyncio.Future[Message]]] = {}
        self._outbox: list[Message] = []
        self._last_number = _UNAWAITED
        self._closing = False
        self.away = False
        self._loop.add_reader(self._link.fileno(), self._receive)
        self._timer: asyncio.Handle = self._loop.call_soon(self._tick)

    async def ask(self, call: calls.Call, caller: Principal, expected: type[AnswerT]) -> AnswerT:
        answer = await self._request(call, caller)
        if not isinstance(answer, expected):
            problem = cast(calls.Problem, answer)
            raise RequestError(problem.status, problem.detail, problem.faults)
        return answer

    async def hold(self, action: str, caller: Principal, seconds: float) -> calls.ActionView:
        """The action once it has ended, `seconds` have passed, or the gateway is closing."""
        deadline = time.monotonic() + seconds
        while True:
            wait = 0.0 if self._closing else max(0.0, deadline - time.monotonic())
            try:
                return (await self.ask(calls.Get(action, wait), caller, calls.Actions)).actions[0]
            except _HoldInterrupted:
                continue

    def tell(self, call: calls.Call, caller: Principal) -> None:
        """Make a call that lasts only for this session. Its answer goes to `on_push`."""
        self.send(calls.Request(_UNAWAITED, call, caller.owner, caller.operator))

    def send(self, message: Message) -> None:
        if not self._outbox:
            self._loop.call_soon(self._flush)
        self._outbox.append(message)
        if len(self._outbox) == _EARLY_BATCH and not self._timer.cancelled():
            self._link.send(self._outbox)
            self._outbox = []

    def begin_closing(self) -> None:
        self._closing = True
        self._interrupt_holds()

    def close(self) -> None:
        self._timer.cancel()
        self._loop.remove_reader(self._link.fileno())
        self._link.close()
        self.away = True

    def _request(self, call: calls.Call, caller: Principal) -> asyncio.Future[Message]:
        if self.away:
            raise BrokerUnavailable
        self._last_number += 1
        request = calls.Request(self._last_number, call, caller.owner, caller.operator)
        answered: asyncio.Future[Message] = self._loop.create_future()
        self._pending[request.number] = (request, answered)
        self.send(request)
        return answered

    def _flush(self) -> None:
        batch, self._outbox = self._outbox, []
        if not self._timer.cancelled():  # else the link is closed
            if batch:
                self._link.send(batch)
            self._receive()

    def _receive(self) -> None:
        for message in self._link.receive():
            self.away = False
            if not isinstance(message, calls.Reply):
                if isinstance(message, Greeting):
                    self._say_hello(message)
                self._on_push(message)
            elif message.number == _UNAWAITED:
                self._on_push(message.answer)
            elif (entry := self._pending.pop(message.number, None)) and not entry[1].done():
                entry[1].set_result(message.answer)

    def _say_hello(self, greeting: Greeting) -> None:
        self._interrupt_holds()  # resent as they are, they would wait their whole time again
        self._outbox.clear()
        self.send(calls.GatewayHello(greeting.session))
        for request, _ in self._pending.values():
            if isinstance(request.call, calls.Submit):
                request.call.first_try = False
            self._outbox.append(request)

    def _tick(self) -> None:
        self._timer = self._loop.call_later(PING_SECONDS / 2, self._tick)
        self._link.ping()
        self._receive()
        patience = _CLOSING_PATIENCE_SECONDS if self._closing else PATIENCE_SECONDS
        if self._link.silent_seconds > patience:
            self.away = True
            for number in list(self._pending):
                self._fail(number, BrokerUnavailable())

    def _interrupt_holds(self) -> None:
        for number, (request, _) in list(self._pending.items()):
            if isinstance(request.call, calls.Get) and request.call.wait:
                self._fail(number, _HoldInterrupted())

    def _fail(self, number: int, error: Exception) -> None:
        _, answered = self._pending.pop(number)
        if not answered.done():
            answered.set_exception(error)


class _HoldInterrupted(Exception):
    pass
