"""A worker's side of the protocol: what it holds, and what it has told the broker."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, Protocol, TypeVar

from actiond.model.errors import SetupError
from actiond.pool.control import Launch
from actiond.pool.shared_state import Slate
from actiond.pool.worker.outbox import Outbox
from actiond.pool.worker.recycling import Wear
from actiond.pool.worker.wakeup import Lookout
from actiond.wire import codec, work
from actiond.wire.session import Greeting, Message, Rejection
from actiond.wire.transport.leader_connection import LeaderConnection

_MOST_REPORTS_HELD = 12
_LOW_RESERVE = 3  # by then the broker must hear, to send more in time
_BRIEF_SECONDS = 0.0005
_STREAK = 8  # after so many brief actions in a row, the next is taken to be brief too
_REST_SECONDS = 0.01


class Running(Protocol):
    assign: work.Assign

    def stop(self, stop: work.Stop) -> None: ...


R = TypeVar("R", bound=Running)


class Desk(Generic[R]):
    """Any thread may call it. One lock covers its state and the link."""

    def __init__(
        self,
        launch: Launch,
        link: LeaderConnection,
        concurrency: dict[str, int],
        on_greeting: Callable[[Greeting], None],
    ) -> None:
        self.outbox = Outbox()
        self.running: dict[int, R] = {}
        self.error: BaseException | None = None  # why it retires
        self._launch = launch
        self._link = link
        self._concurrency = concurrency
        self._on_greeting = on_greeting
        self._slate = Slate(launch.slate)
        self._wear = Wear(launch.options)
        self._lock = threading.RLock()
        self._lookout = Lookout(self._lock, link.fileno())
        self._stored = threading.Condition(self._lock)
        self._receipt_given = threading.Condition(self._lock)
        self._waiting: deque[work.Assign] = deque()
        self._retiring = False
        self._brief_in_a_row = 0

    def next(self, start: Callable[[work.Assign], R]) -> R | None:
        """Wait for an assignment that has room, and take it. None when it is time to exit."""
        with self._lock:
            while True:
                while self._waiting and self._has_room(self._waiting[0]):
                    assign = self._waiting.popleft()
                    if self._slate.take(assign.token):
                        running = self.running[assign.token] = start(assign)
                        if self._wear.begins_last_action():
                            self.retire()
                        return running
                if self.outbox.unsent:
                    self.flush()
                elif self._retiring and not self.running and not self.outbox.unstored:
                    return None
                else:
                    self._lookout.wait()
                    self._receive()

    def report(self, report: work.Report) -> None:
        with self._lock:
            while self.outbox.full and type(report) is work.Progressed:
                self._stored.wait()
            self.outbox.add(report)
            self.flush()

    def began(self, began: work.Began) -> None:
        """In a run of quick actions, reports go a few at a time: a send costs as much as an action.

        Until they are stored they lie on the slate, as what is sent may not yet have left the
        process. If this action runs long or kills it, the supervisor sends them with its
        `Recalled` or `Exited`.
        """
        with self._lock:
            self.outbox.add(began)
            if not (self._leave_on_slate() and self._may_hold()):
                self.flush()

    def _leave_on_slate(self) -> bool:
        outbox = self.outbox
        is_in_a_run = len(self.running) == 1 and (len(outbox.unstored) > 1 or self._waiting)
        if not (is_in_a_run and outbox.may_be_overtaken):
            return False
        if self._slate.leave(codec.encode(list(outbox.unstored))):
            return True
        outbox.keep_in_order()  # or large results would be encoded in vain for each action
        return False

    def _may_hold(self) -> bool:
        """Only while this action or the next is in a reserve, which the broker recalls if late."""
        held, ahead = len(self.outbox.unsent), len(self._waiting)
        if held >= _MOST_REPORTS_HELD:
            return False
        if self._brief_in_a_row >= _STREAK:
            return held > 1 or ahead > 0
        return held > 1 and ahead >= _LOW_RESERVE

    def report_with_receipt(self, report: work.Report) -> Future[None]:
        with self._lock:
            self.outbox.add(report)
            receipt = self.outbox.receipt()
            self.flush()
            self._receipt_given.notify()
            return receipt

    def end(self, ended: work.Ended, fatal: BaseException | None, *, hold: bool) -> None:
        """With `hold`, the caller goes straight to `next`, and the report may share its batch."""
        with self._lock:
            if fatal or (not self._retiring and self._wear.is_too_large()):
                self.retire(fatal)
            del self.running[ended.token]
            self.outbox.add(ended)
            is_brief = hold and ended.seconds < _BRIEF_SECONDS
            self._brief_in_a_row = self._brief_in_a_row + 1 if is_brief else 0
            if not hold:
                self.flush()
                self._lookout.notify()

    def retire(self, error: BaseException | None = None) -> None:
        with self._lock:
            self.error = self.error or error
            if not self._retiring:
                self._retiring = True
                self._waiting.clear()
                self.outbox.unsent.append(work.Retiring(self._slate.begun_through))
                self.flush()
                self._lookout.notify()

    def tend(self) -> None:
        """Keep the session alive, and take in what has come."""
        with self._lock:
            self._link.ping()
            self._receive()

    def rest(self) -> None:
        """For the thread that tends: wait a moment, unless a handler needs the broker's answer.

        Quick actions take in their own messages, and a thread woken for each would only be in
        their way. The price is that a `Stop` may be read that much later.
        """
        with self._lock:
            if not self.outbox.is_awaited:
                self._receipt_given.wait(_REST_SECONDS)

    def flush(self) -> None:
        with self._lock:
            if self.outbox.unsent:
                self._send()
                self._receive()

    def _send(self) -> None:
        self._link.send(self.outbox.unsent)
        self.outbox.unsent = []

    def _receive(self) -> None:
        while messages := self._link.receive():
            for message in messages:
                self._on_message(message)
            self._lookout.notify()
            if not self.outbox.unsent:
                return
            self._send()

    def _on_message(self, message: Message) -> None:
        if type(message) is work.Assign:
            if not self._retiring:
                self._waiting.append(message)
        elif type(message) is work.Stored:
            self.outbox.forget(message.through)
            self._stored.notify_all()
        elif type(message) is work.Stop:
            self._stop(message)
        elif type(message) is Greeting:
            self._say_hello(message)
        elif type(message) is Rejection:
            self.retire(SetupError(message.reason))

    def _stop(self, stop: work.Stop) -> None:
        if running := self.running.get(stop.token):
            running.stop(stop)
        elif unbegun := [each for each in self._waiting if each.token == stop.token]:
            self._waiting.remove(unbegun[0])
            self.outbox.add(work.Ended(0, stop.token, "stopped"))

    def _say_hello(self, greeting: Greeting) -> None:
        self._waiting.clear()
        hello = work.WorkerHello(
            session=greeting.session,
            pool=self._launch.pool,
            worker=self._launch.worker,
            concurrency=self._concurrency,
            running=list(self.running),
            ended=self.outbox.ended_tokens(),
            retiring=self._retiring,
        )
        self.outbox.unsent = [hello, *self.outbox.unstored]
        self._on_greeting(greeting)

    def _has_room(self, assign: work.Assign) -> bool:
        count = len(self.running)
        return not count or (
            count < assign.concurrency
            and all(count < each.assign.concurrency for each in self.running.values())
        )
