"""An attempt's view of its workflow's stored steps, and its reports of new ones."""

import asyncio
import threading
from collections.abc import Iterable

from actiond.model.action.step import MAX_NAME_LENGTH, MAX_STEPS, StepKind
from actiond.model.json.codec import Escaped, escaped, unescaped
from actiond.model.text import clipped
from actiond.sdk.errors import Canceled, InvalidStep, TooManySteps
from actiond.sdk.running.cancellation import Cancellation
from actiond.sdk.running.next_actions import is_large, send_ahead
from actiond.sdk.running.runtime import Receipt, Reporter
from actiond.wire import work


class History:
    """Steps go by their names as the wire has them, which is escaped."""

    def __init__(
        self,
        assign: work.Assign,
        reporter: Reporter,
        cancellation: Cancellation,
        secrets: list[str],
        *,
        is_async: bool,
    ) -> None:
        self._assign = assign
        self._reporter = reporter
        self._cancellation = cancellation
        self._secrets = secrets
        self._is_async = is_async
        self._lock = threading.Lock()
        self._staging = threading.Lock()
        self._used: set[Escaped] = set()
        self._count = assign.step_count
        self._received: list[Escaped] = []
        self.steps: dict[Escaped, work.StoredStep] = {}
        self.note(assign.steps)

    def note(self, steps: Iterable[work.StoredStep]) -> None:
        for step in steps:
            self.steps[step.name] = step
            self._secrets += map(unescaped, step.secrets)

    def load_the_rest(self) -> None:
        """Fetch the steps that the assignment had no room for. This blocks."""
        page = self._assign.steps
        while len(self.steps) < self._assign.step_count:
            read = work.ReadSteps(0, self._assign.token, page[-1].name)
            if not (page := self._reporter.send(read).result().steps):
                raise Canceled  # The broker has given the action to another worker.

    def claim(self, name: str, kind: StepKind) -> Escaped:
        """Take a name for this attempt, or raise the Abort that must fail the action."""
        if not isinstance(name, str) or not 0 < len(key := escaped(name)) <= MAX_NAME_LENGTH:
            wanted = f"a string of 1 to {MAX_NAME_LENGTH} characters as ASCII JSON"
            raise InvalidStep(f"a {kind}'s name must be {wanted}, not {clipped(repr(name))}")
        with self._lock:
            if key in self._used:
                raise InvalidStep(
                    f"the name {name!r} is used twice: give each call its own, "
                    'such as f"send-{user.id}"'
                )
            self._used.add(key)
            stored = self.steps.get(key)
            self._count += stored is None
        if stored and stored.kind != kind:
            raise InvalidStep(
                f"{name!r} was stored by ctx.{stored.kind}, and is now ctx.{kind}: rename it"
            )
        if self._count > MAX_STEPS:
            raise TooManySteps(f"{name!r} is past the limit of {MAX_STEPS} named calls")
        return key

    def note_received(self, step: work.StoredStep) -> None:
        """The handler is being given this failure or answer. Its next new call makes that final."""
        if not step.acted_on:
            with self._lock:
                self._received.append(step.name)

    def began(self, name: Escaped, kind: StepKind) -> work.StepBegan:
        with self._lock:
            received, self._received = tuple(self._received), []
        return work.StepBegan(0, self._assign.token, name, kind, received=received)

    async def report(self, report: work.Report) -> work.Page:
        """Return once the broker has stored the report, and `steps` has what it answered."""
        if isinstance(report, work.StepBegan | work.StepEnded) and is_large(report.next_actions):
            if self._is_async:
                receipt = await asyncio.to_thread(self._send_in_batches, report)
            else:
                receipt = self._send_in_batches(report)
        else:
            receipt = self._reporter.send(report)
        if self._is_async:
            return await asyncio.wrap_future(receipt)
        self._cancellation.wait_for(receipt)
        return receipt.result()

    async def state_after(
        self, report: work.StepBegan | work.StepEnded | work.AnswerRefused
    ) -> work.StoredStep:
        if not (await self.report(report)).steps:
            raise Canceled  # The broker is stopping the attempt.
        return self.steps[report.name]

    def _send_in_batches(self, report: work.StepBegan | work.StepEnded) -> Receipt:
        with self._staging:  # The broker keeps one open batch for an attempt.
            send_ahead(report, self._reporter)
            return self._reporter.send(report)
