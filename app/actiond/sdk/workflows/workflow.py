"""What the durable calls of one attempt share.

Each call returns what is stored under its name, or else does its work. They are coroutines so that
both kinds of context can use them. For a `def` handler they never suspend.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

from actiond.model.action.step import StepKind
from actiond.model.errors import Invalid
from actiond.model.json.codec import Escaped
from actiond.sdk import errors
from actiond.sdk.encoding.typed_results import ResultReader
from actiond.sdk.errors import InvalidStep, Unwinding
from actiond.sdk.files import AttemptFiles
from actiond.sdk.running.cancellation import Cancellation
from actiond.sdk.running.next_actions import NextActions
from actiond.sdk.running.runtime import Reporter, Runtime
from actiond.sdk.workflows.history import History
from actiond.sdk.workflows.waiting import Waiting
from actiond.wire import work

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class RunningStep:
    workflow: "Workflow"
    name: Escaped
    next: NextActions


running_step: ContextVar[RunningStep | None] = ContextVar("running_step", default=None)


def durable(
    call: Callable[Concatenate["Workflow", P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Workflow", P], Coroutine[Any, Any, T]]:
    """Hold `Unwinding` back while other steps run, because it makes a TaskGroup cancel them."""

    @wraps(call)
    async def held_back(workflow: "Workflow", /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await call(workflow, *args, **kwargs)
        except Unwinding:
            if not workflow.current_step():  # A step must not wait for itself.
                await workflow.waiting.until_idle(workflow.is_async)
            raise

    return held_back


class Workflow:
    def __init__(
        self,
        assign: work.Assign,
        runtime: Runtime,
        reporter: Reporter,
        cancellation: Cancellation,
        files: AttemptFiles,
        next_actions: NextActions,
        secrets: list[str],
        is_async: bool,
    ) -> None:
        self.token = assign.token
        self.runtime = runtime
        self.reporter = reporter
        self.cancellation = cancellation
        self.files = files
        self.next = next_actions
        self.secrets = secrets
        self.is_async = is_async
        self.history = History(assign, reporter, cancellation, secrets, is_async=is_async)
        self.waiting = Waiting(is_async=is_async)
        self.next_of_deferral = next_actions.for_step()  # These came from a step that deferred.
        self.fatal: BaseException | None = None

    def note(self, page: work.Page) -> None:
        self.history.note(page.steps)
        for step in page.steps:
            if step.status != "open":
                self.waiting.step_ended(step.name)

    def current_step(self) -> RunningStep | None:
        step = running_step.get()
        return step if step and step.workflow is self else None

    @durable
    async def wait(self, name: str, seconds: float) -> None:
        key = self.claim(name, "wait")
        if (stored := self.history.steps.get(key)) is None:
            with self.waiting:
                began = self.history.began(key, "wait")
                began.delay = seconds
                stored = await self.history.state_after(began)
        await self.once_ended(stored)

    def claim(self, name: str, kind: StepKind) -> Escaped:
        if self.waiting.is_unwinding:
            raise Unwinding
        self.cancellation.check()
        if outer := self.current_step():
            self.fail(
                InvalidStep(f"{name!r} is inside the step '{outer.name}': call it from the handler")
            )
        try:
            return self.history.claim(name, kind)
        except errors.Abort as error:
            self.fail(error)

    def fail(self, error: errors.Abort) -> NoReturn:
        """Fail the action in a way that the handler cannot catch."""
        self.waiting.begin_unwinding(error.with_traceback(None))
        raise Unwinding from error

    def fail_as_unfit(self, name: str, invalid: Invalid) -> NoReturn:
        self.fail(
            InvalidStep(f"the stored result of {name!r} no longer fits its type: {invalid.detail}")
        )

    async def once_ended(self, step: work.StoredStep) -> work.StoredStep:
        name, steps = step.name, self.history.steps
        while (step := steps[name]).status == "open":
            await self.waiting.until_ended(step, lambda: steps[name].status != "open")
        return step

    async def stored_value(self, name: str, text: str | None, reader: ResultReader) -> Any:
        try:
            return await self.read(text, reader)
        except Invalid as invalid:
            self.fail_as_unfit(name, invalid)

    async def read(self, text: str | None, reader: ResultReader) -> Any:
        if text and '"contentUrl"' in text:  # A file may have to be fetched.
            with nullcontext() if self.current_step() else self.waiting:
                return await self.blocking(reader.read, text, self.files)
        return reader.read(text or "null", self.files)

    async def blocking(self, function: Callable[..., T], *arguments: Any) -> T:
        return (
            await asyncio.to_thread(function, *arguments) if self.is_async else function(*arguments)
        )
