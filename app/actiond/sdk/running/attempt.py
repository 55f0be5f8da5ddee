"""Running one attempt, for pools and for `actiond.testing`."""

import asyncio
import concurrent.futures
import inspect
import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any, Literal

from msgspec import Struct

from actiond.model.action.given import why_not_taken
from actiond.model.action.secret_inputs import mask, redacted, secrets_in, texts_of
from actiond.model.jsontext import Document, dumps, loads
from actiond.sdk import errors
from actiond.sdk.context import AttemptInput, BaseContext
from actiond.sdk.encoding import payloads
from actiond.sdk.encoding.handled import as_action, check_output, handlers_part
from actiond.sdk.errors import UNCHANGED, Defer
from actiond.sdk.files import AttemptFiles
from actiond.sdk.loading.registry import BoundHandler
from actiond.sdk.running.cancellation import Cancellation
from actiond.sdk.running.forks import ExitIfForked
from actiond.sdk.running.runtime import Reporter, Runtime
from actiond.sdk.running.stopper import Stopper
from actiond.sdk.running.working_folder import working_folder
from actiond.telemetry import tracing
from actiond.telemetry.logs import current_action, current_secrets, log_error
from actiond.telemetry.tracebacks import stack_of

_NEVER_AWAITABLE = frozenset({type(None), dict, list, str, int, float, bool})
_STOPS = (errors.Canceled, asyncio.CancelledError, concurrent.futures.CancelledError)


class Outcome(Struct):
    outcome: Literal["completed", "failed", "aborted", "deferred", "stopped"]
    seconds: float = 0.0
    document: str | None = None  # JSON: the handler's part of the handled action
    error: str | None = None  # JSON
    next_actions: tuple[str, ...] = ()  # JSON
    delay: float | None = None
    after: tuple[str, ...] = ()
    state: str | None = None  # JSON
    trace: tracing.Trace | None = None  # for its next actions
    secrets: tuple[str, ...] = ()  # those in its next actions
    fatal: BaseException | None = None  # the process must be replaced, because of this


class AttemptRunner:
    def __init__(
        self,
        performer: BoundHandler,
        job: AttemptInput,
        host: Runtime,
        reporter: Reporter,
        kill_children: Callable[[], None] | None = None,
    ) -> None:
        self._performer = performer
        self._caller = performer.caller
        self._job = job
        self._limits = host.limits
        self._reporter = reporter
        self._kill_children = kill_children
        self._action: Document = loads(job.action)
        self._id: str = self._action["execution"]["id"]
        self._secrets: list[str] = []
        if (action_type := performer.handler.action_type).has_secrets:
            # The parameters are filled from the job's text, so they alone get the real values.
            mask(self._action, found := secrets_in(self._action, action_type.parameters))
            self._secrets = texts_of(found)
        self._handled = self._action
        self._cancellation = Cancellation()
        self._files = AttemptFiles(host, reporter, self._cancellation)
        self._ctx: BaseContext | None = None
        signature = performer.handler.signature
        if signature is None or signature.takes_context:
            self._ctx = performer.handler.context(
                self._action, job, host, reporter, self._cancellation, self._files
            )
        self.stopper = Stopper(performer, self._action, self._cancellation)
        self._fatal: BaseException | None = None

    def run_and_wait(self) -> Outcome:
        return self._caller.finish(self.run())

    def run(self) -> Coroutine[Any, Any, Outcome]:
        return self._run_in_span() if tracing.tracer or self._job.trace else self._run()

    async def _run_in_span(self) -> Outcome:
        job = self._job
        queue = self._action["execution"]["queue"]
        with tracing.span(
            queue, "CONSUMER", job.trace, action=self._id, attempt=job.attempt
        ) as own:
            ending = await self._run()
        ending.trace = own
        return ending

    async def _run(self) -> Outcome:
        started = time.monotonic()
        outer = current_action.set(self._id)
        outer_secrets = current_secrets.set(self._secrets) if self._secrets else None
        working_folder.begin_attempt()
        try:
            try:
                returned = await self._handle()
            except (Defer, BaseExceptionGroup) as raised:
                if not isinstance(defer := _deciding_error(raised), Defer):
                    raise
                ending = await self._defer(defer)
            else:
                ending = await self._complete(returned)
        except BaseException as error:
            self._note_if_fatal(error)
            stopped = self._cancellation.requested
            ending = await (self._wind_down(error) if stopped else self._fail(error))
        if self._ctx:
            self._ctx._output.close()
            self._ctx._feed.close()
            ending.secrets = tuple(self._ctx._secrets_sent)
        working_folder.end_attempt(self._files.folder)
        if self._files.folder:
            await self._caller.blocking(self._files.remove)
        current_action.reset(outer)
        if outer_secrets:
            current_secrets.reset(outer_secrets)
        ending.seconds = time.monotonic() - started
        ending.fatal = self._fatal
        return ending

    async def _defer(self, defer: Defer) -> Outcome:
        if self._cancellation.requested:
            raise errors.Canceled
        ending = Outcome("deferred", delay=defer.seconds, after=defer.after)
        ending.next_actions = self._next_actions()
        if defer.state is not UNCHANGED:
            ending.state = await self._caller.blocking(
                payloads.encode_state, defer.state, self._files, self._limits
            )
        return ending

    async def _handle(self) -> Any:
        if self._caller.is_async:
            self.stopper.task = asyncio.current_task()
        try:
            self._cancellation.check()
            # The broker checks this against the pool, but a new process may have loaded newer code.
            input_schema = self._performer.handler.definition.input_schema
            if reason := why_not_taken(self._job.given, input_schema):
                raise errors.InvalidInput(reason)
            if hook := self._performer.on_active:
                await self._caller.call(hook, self._action)
                self._cancellation.check()
            self._reporter.began()
            with ExitIfForked():
                return await self._invoke()
        finally:
            self._cancellation.close()
            # A stop that is under way must end here, or it could touch the next action.
            if (stop := self.stopper.under_way).locked():
                await self._caller.blocking(stop.acquire)
                stop.release()

    async def _invoke(self) -> Any:
        ctx, function = self._ctx, self._performer.function
        signature = self._performer.handler.signature
        if signature is None:
            return await self._outcome_of(function(self._action, ctx))
        if signature.takes_files:
            arguments = await self._caller.blocking(
                signature.bind, self._job.action, self._files, ctx
            )
        else:
            arguments = signature.bind(self._job.action, self._files, ctx)
        result = function(**arguments)
        if type(result) not in _NEVER_AWAITABLE:
            result = await self._outcome_of(result)
        if result is None:
            return None
        return {**(ctx.action if ctx else self._action), "result": signature.declared(result)}

    async def _outcome_of(self, called: Any) -> Any:
        if type(called) in _NEVER_AWAITABLE or not inspect.isawaitable(called):
            return called
        if self._caller.is_async:
            return await called
        return self._caller.loop.resolve(self.stopper.watching(called))

    async def _complete(self, returned: Any) -> Outcome:
        if self._cancellation.seen:
            raise errors.Canceled
        performer, job, limits = self._performer, self._job, self._limits
        may_be_changed = self._ctx or performer.has_hooks
        handled = submitted = loads(job.action) if may_be_changed else self._action
        document = None
        if returned is not None:
            self._handled = as_action(returned)
            handled = handlers_part(returned, submitted, job.client_times)
            document = payloads.encode_if_plain(handled, job.action, limits)
            if document is None:  # it may hold files, which are slow to store
                document = await self._caller.blocking(
                    payloads.encode_result, handled, job.action, self._files, limits
                )
                handled = loads(document)
            payloads.check_result(handled, document, job.action, limits)
            if performer.has_hooks:
                self._handled = submitted | loads(document)
        check_output(handled, performer.handler.action_type)
        if hook := performer.on_completed:
            await self._caller.call(hook, self._handled)
        return Outcome("completed", document=document, next_actions=self._next_actions())

    def _next_actions(self) -> tuple[str, ...]:
        return tuple(self._ctx._next_actions) if self._ctx else ()

    async def _fail(self, raised: BaseException) -> Outcome:
        error = _deciding_error(raised)
        shown = errors.error_document(error)
        if error is not raised:
            shown["stack"] = stack_of(raised)  # It shows every error of the group.
        shown = redacted(shown, self._secrets)
        tracing.note_failure(shown)
        if isinstance(error, errors.Abort):
            name, reason = shown["name"], shown["description"]
            log_error("attempt aborted", None, logging.WARNING, error=name, reason=reason)
        else:
            log_error("attempt failed", raised, attempt=self._job.attempt)
        await self._tell_on_failed(error)
        return Outcome(
            "aborted" if isinstance(error, errors.Abort) else "failed", error=dumps(shown)
        )

    async def _wind_down(self, error: BaseException) -> Outcome:
        if not isinstance(_deciding_error(error), _STOPS):
            log_error("attempt raised as it stopped", error, logging.WARNING)
        if self.stopper.timeout is not None:
            await self._tell_on_failed(errors.Timeout(self.stopper.timeout))
        if self._kill_children:
            await self._caller.blocking(self._kill_children)
        return Outcome("stopped")

    async def _tell_on_failed(self, error: BaseException) -> None:
        if hook := self._performer.on_failed:
            try:
                await self._caller.call(hook, error, self._handled)
            except BaseException as second:
                log_error("on_failed raised", second)
                self._note_if_fatal(second)

    def _note_if_fatal(self, error: BaseException) -> None:
        if errors.is_fatal(error):
            self._fatal = error


def _deciding_error(raised: BaseException) -> BaseException:
    """The member of an exception group that decides how the attempt ends.

    An Abort comes first, as it forbids a retry. Any other failure comes before a Defer, which
    would hide it.
    """
    return min(
        errors.errors_in(raised),
        key=lambda each: (
            isinstance(each, _STOPS),
            isinstance(each, Defer),
            not isinstance(each, errors.Abort),
        ),
    )
