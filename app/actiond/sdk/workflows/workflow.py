"""The five durable calls. Each returns what is stored under its name, or else does its work.

They are coroutines so that both kinds of context can use them. For a `def` handler they never
suspend.
"""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, Literal, NoReturn, ParamSpec, TypeVar

from actiond.model.action.secret_inputs import redacted
from actiond.model.action.step import Question, StepKind, notify_name
from actiond.model.errors import Invalid
from actiond.model.json.codec import Escaped, dumps, escaped, loads
from actiond.model.limits import Limits
from actiond.model.text import clipped
from actiond.sdk import errors
from actiond.sdk.encoding import payloads
from actiond.sdk.encoding.typed_results import ResultReader
from actiond.sdk.errors import InvalidStep, NoAnswer, StepFailed, Unwinding
from actiond.sdk.files import AttemptFiles
from actiond.sdk.prepared import Prepared
from actiond.sdk.running.cancellation import Cancellation
from actiond.sdk.running.forks import ExitIfForked
from actiond.sdk.running.next_actions import NextActions
from actiond.sdk.running.runtime import Reporter, Runtime
from actiond.sdk.workflows.history import History
from actiond.sdk.workflows.waiting import Waiting
from actiond.telemetry import tracing
from actiond.telemetry.logs import log_error
from actiond.wire import work

P = ParamSpec("P")
T = TypeVar("T")
Child = Prepared[Any] | Mapping[str, Any]

_NO_RESULT = ResultReader(Any)


@dataclass
class RunningStep:
    workflow: "Workflow"
    name: Escaped
    next: NextActions


_running_step: ContextVar[RunningStep | None] = ContextVar("running_step", default=None)


def _unwinds_after_running_steps(
    call: Callable[Concatenate["Workflow", P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Workflow", P], Coroutine[Any, Any, T]]:
    """Hold `Unwinding` back while other steps run, because it makes a TaskGroup cancel them."""

    @wraps(call)
    async def held_back(workflow: "Workflow", /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await call(workflow, *args, **kwargs)
        except Unwinding:
            if not workflow.current_step():  # A step must not wait for itself.
                await workflow.waiting.until_idle(workflow._is_async)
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
        self._token = assign.token
        self._runtime = runtime
        self._reporter = reporter
        self._cancellation = cancellation
        self._files = files
        self._next = next_actions
        self._secrets = secrets
        self._is_async = is_async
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
        step = _running_step.get()
        return step if step and step.workflow is self else None

    @_unwinds_after_running_steps
    async def step(self, name: str, function: Callable[[], Any], reader: ResultReader) -> Any:
        key = self._claim(name, "step")
        stored = self.history.steps.get(key)
        if stored is None or (stored.status == "open" and stored.seconds is None):
            with self.waiting:
                ended, value = await self._run(key, function, reader)
                if ended.outcome == "completed":
                    await self.history.report(ended)
                    return value
                stored = await self.history.state_after(ended)
            if self.fatal:  # This process must be replaced, so the next one handles the failure.
                self.waiting.names.add(key)
                self.waiting.unwind()
        stored = await self._once_ended(stored)
        if stored.error:
            self.history.note_received(stored)
            raise StepFailed(name, loads(stored.error))
        return await self._stored_value(name, stored.result, reader)

    async def _run(
        self, key: Escaped, function: Callable[[], Any], reader: ResultReader
    ) -> tuple[work.StepEnded, Any]:
        began, step = self.history.began(key, "step"), RunningStep(self, key, self._next.for_step())
        if began.received:  # The step may undo earlier ones, so a retry must know that it began.
            await self.history.report(began)
        else:
            self._reporter.send_if_slow(began)
        ended, started = work.StepEnded(0, self._token, key, "completed"), time.monotonic()
        value, has_run, outer = None, False, _running_step.set(step)
        try:
            returned = await self._called(function)
            has_run = True
            if self._cancellation.seen:  # Its result may be partial.
                raise errors.Canceled
            value = await self._kept(returned, reader, ended)
            ended.next_actions, ended.trace = tuple(step.next.texts), tracing.current_trace.get()
            ended.secrets += tuple(step.next.secrets)
        except Exception as raised:
            self._note_failure(raised, step, ended, may_retry=not has_run)
        finally:
            _running_step.reset(outer)
        self._reporter.withdraw(began)
        ended.seconds = time.monotonic() - started
        return ended, value

    async def _called(self, function: Callable[[], Any]) -> Any:
        with ExitIfForked():
            value = function()
            if not inspect.isawaitable(value):
                return value
            return await value if self._is_async else self._runtime.loop.resolve(value)

    async def _kept(self, returned: Any, reader: ResultReader, ended: work.StepEnded) -> Any:
        """Put the result's JSON in the report, and return it as a replay will read it."""
        limits = self._runtime.limits
        if payloads.is_plain(returned, limits):
            ended.result, secrets = payloads.encode_step_result(returned, self._files, limits)
        else:
            encode = payloads.encode_step_result if reader.is_typed else _refuse_untyped
            ended.result, secrets = await self._blocking(encode, returned, self._files, limits)
        ended.secrets = tuple(secrets)
        self._secrets += secrets
        try:
            return await self._read(ended.result, reader)
        except Invalid as error:
            raise errors.InvalidResult(
                f"the result does not fit its annotation: {error.detail}"
            ) from None

    def _note_failure(
        self, raised: Exception, step: RunningStep, ended: work.StepEnded, *, may_retry: bool
    ) -> None:
        error = errors.deciding_error(raised)
        if self._cancellation.requested:
            raise errors.Canceled from raised
        if isinstance(error, errors.Defer):
            self.waiting.begin_unwinding(error)
            if self.waiting.cause is error:
                self.next_of_deferral = step.next
            raise Unwinding from None
        log_error("step failed", raised, step=step.name)
        self.fatal = raised if errors.is_fatal(raised) else self.fatal
        ended.outcome = (
            "failed" if may_retry and not isinstance(error, errors.NO_RETRY) else "aborted"
        )
        ended.result, ended.error = (
            None,
            dumps(redacted(errors.error_document(error), self._secrets)),
        )

    @_unwinds_after_running_steps
    async def children(
        self,
        name: str,
        kind: Literal["call", "gather"],
        actions: Callable[[], Iterable[Child]],
        readers: Callable[[int], ResultReader],
    ) -> list[Any]:
        """Return each child's result or `StepFailed`. A replay does not call `actions`."""
        key = self._claim(name, kind)
        if (stored := self.history.steps.get(key)) is None:
            with self.waiting:
                children = await self._encoded(list(actions()))
                began = self.history.began(key, kind)
                began.next_actions, began.secrets = tuple(children.texts), tuple(children.secrets)
                began.trace = tracing.current_trace.get()
                stored = await self.history.state_after(began)
        stored = await self._once_ended(stored)
        outcomes = loads(stored.result or "[]")
        while len(outcomes) < stored.children:
            with self.waiting:
                page = await self.history.report(
                    work.ReadOutcomes(0, self._token, key, len(outcomes))
                )
            if not page.items:
                raise errors.Canceled  # The broker has given the action to another worker.
            outcomes += map(loads, page.items)
        if stored.error:
            self.history.note_received(stored)
        return [
            StepFailed(name, outcome["error"])
            if "error" in outcome
            else await self._stored_value(name, dumps(outcome["result"]), readers(position))
            for position, outcome in enumerate(outcomes)
        ]

    async def _encoded(self, actions: list[Child]) -> NextActions:
        children = self._next.for_step()
        documents = [each.document if isinstance(each, Prepared) else each for each in actions]
        try:
            if payloads.is_plain(documents, self._runtime.limits):
                list(map(children.add, documents))
            else:  # They may hold files, which are slow to store.
                await self._blocking(list, map(children.add, documents))
        except errors.TooManyChildren as error:
            self.fail(error)
        return children

    @_unwinds_after_running_steps
    async def wait(self, name: str, seconds: float) -> None:
        key = self._claim(name, "wait")
        if (stored := self.history.steps.get(key)) is None:
            with self.waiting:
                began = self.history.began(key, "wait")
                began.delay = seconds
                stored = await self.history.state_after(began)
        await self._once_ended(stored)

    @_unwinds_after_running_steps
    async def ask(
        self,
        name: str,
        question: Question,
        reader: ResultReader,
        timeout: float | None,
        notify: Callable[[str], object] | None,
    ) -> Any:
        key = self._claim(name, "ask")
        if (stored := self.history.steps.get(key)) is None:
            with self.waiting:
                began = self.history.began(key, "ask")
                began.question, began.delay = question, timeout
                stored = await self.history.state_after(began)
        if notify:
            await self._notify(notify_name(name), notify, stored.link)
        while not (stored := await self._once_ended(stored)).error:
            try:
                answer = await self._read(stored.result, reader)
            except Invalid as invalid:
                if stored.acted_on:
                    self._fail_as_unfit(name, invalid)
                reason = escaped(clipped(redacted(invalid.detail, self._secrets), 1000))
                with self.waiting:
                    stored = await self.history.state_after(
                        work.AnswerRefused(0, self._token, key, reason)
                    )
            else:
                self.history.note_received(stored)
                return answer
        self.history.note_received(stored)
        raise NoAnswer(name)

    async def _notify(self, name: str, notify: Callable[[str], object], link: str | None) -> None:
        """A closed question has no link to send, but a failure to send it is still replayed."""

        async def awaited(pending: Any) -> None:
            await pending

        def send() -> Any:
            returned = notify(link or "")
            return awaited(returned) if inspect.isawaitable(returned) else None

        stored = self.history.steps.get(escaped(name))
        if link or (stored and stored.status == "failed"):
            await self.step(name, send, _NO_RESULT)

    def _claim(self, name: str, kind: StepKind) -> Escaped:
        if self.waiting.is_unwinding:
            raise Unwinding
        self._cancellation.check()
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

    def _fail_as_unfit(self, name: str, invalid: Invalid) -> NoReturn:
        self.fail(
            InvalidStep(f"the stored result of {name!r} no longer fits its type: {invalid.detail}")
        )

    async def _once_ended(self, step: work.StoredStep) -> work.StoredStep:
        name, steps = step.name, self.history.steps
        while (step := steps[name]).status == "open":
            await self.waiting.until_ended(step, lambda: steps[name].status != "open")
        return step

    async def _stored_value(self, name: str, text: str | None, reader: ResultReader) -> Any:
        try:
            return await self._read(text, reader)
        except Invalid as invalid:
            self._fail_as_unfit(name, invalid)

    async def _read(self, text: str | None, reader: ResultReader) -> Any:
        if text and '"contentUrl"' in text:  # A file may have to be fetched.
            with nullcontext() if self.current_step() else self.waiting:
                return await self._blocking(reader.read, text, self._files)
        return reader.read(text or "null", self._files)

    async def _blocking(self, function: Callable[..., T], *arguments: Any) -> T:
        return (
            await asyncio.to_thread(function, *arguments)
            if self._is_async
            else function(*arguments)
        )


def _refuse_untyped(value: Any, files: AttemptFiles, limits: Limits) -> NoReturn:
    if type(value) in (str, list, dict):
        payloads.encode_step_result(value, files, limits)  # If it is too large, this says so.
    raise errors.InvalidResult(
        f"the result, a {type(value).__name__}, is not plain JSON, so a replay cannot rebuild it: "
        "annotate the function's return with a type that pydantic can read"
    )
