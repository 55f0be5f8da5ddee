"""`ctx.step`, which runs a function and stores its result or its failure."""

import inspect
import time
from collections.abc import Callable
from typing import Any, NoReturn

from actiond.model.action.secret_inputs import redacted
from actiond.model.errors import Invalid
from actiond.model.json.codec import Escaped, dumps, loads
from actiond.model.limits import Limits
from actiond.sdk import errors
from actiond.sdk.encoding import payloads
from actiond.sdk.encoding.typed_results import ResultReader
from actiond.sdk.errors import StepFailed, Unwinding
from actiond.sdk.files import AttemptFiles
from actiond.sdk.running.forks import ExitIfForked
from actiond.sdk.workflows.workflow import RunningStep, Workflow, durable, running_step
from actiond.telemetry import tracing
from actiond.telemetry.logs import log_error
from actiond.wire import work


@durable
async def step(
    workflow: Workflow, name: str, function: Callable[[], Any], reader: ResultReader
) -> Any:
    key = workflow.claim(name, "step")
    stored = workflow.history.steps.get(key)
    if stored is None or (stored.status == "open" and stored.seconds is None):
        with workflow.waiting:
            ended, value = await _run(workflow, key, function, reader)
            if ended.outcome == "completed":
                await workflow.history.report(ended)
                return value
            stored = await workflow.history.state_after(ended)
        if workflow.fatal:  # This process must be replaced, so the next one handles the failure.
            workflow.waiting.names.add(key)
            workflow.waiting.unwind()
    stored = await workflow.once_ended(stored)
    if stored.error:
        workflow.history.note_received(stored)
        raise StepFailed(name, loads(stored.error))
    return await workflow.stored_value(name, stored.result, reader)


async def _run(
    workflow: Workflow, key: Escaped, function: Callable[[], Any], reader: ResultReader
) -> tuple[work.StepEnded, Any]:
    began = workflow.history.began(key, "step")
    step = RunningStep(workflow, key, workflow.next.for_step())
    if began.received:  # The step may undo earlier ones, so a retry must know that it began.
        await workflow.history.report(began)
    else:
        workflow.reporter.send_if_slow(began)
    ended, started = work.StepEnded(0, workflow.token, key, "completed"), time.monotonic()
    value, has_run, outer = None, False, running_step.set(step)
    try:
        returned = await _called(workflow, function)
        has_run = True
        if workflow.cancellation.seen:  # Its result may be partial.
            raise errors.Canceled
        value = await _encode_result(workflow, returned, reader, ended)
        ended.next_actions, ended.trace = tuple(step.next.texts), tracing.current_trace.get()
        ended.secrets += tuple(step.next.secrets)
    except Exception as raised:
        _note_failure(workflow, raised, step, ended, may_retry=not has_run)
    finally:
        running_step.reset(outer)
    workflow.reporter.withdraw(began)
    ended.seconds = time.monotonic() - started
    return ended, value


async def _called(workflow: Workflow, function: Callable[[], Any]) -> Any:
    with ExitIfForked():
        value = function()
        if not inspect.isawaitable(value):
            return value
        return await value if workflow.is_async else workflow.runtime.loop.resolve(value)


async def _encode_result(
    workflow: Workflow, returned: Any, reader: ResultReader, ended: work.StepEnded
) -> Any:
    """Put the result's JSON in the report, and return it as a replay will read it."""
    limits = workflow.runtime.limits
    if payloads.is_plain(returned, limits):
        ended.result, secrets = payloads.encode_step_result(returned, workflow.files, limits)
    else:
        encode = payloads.encode_step_result if reader.is_typed else _refuse_untyped
        ended.result, secrets = await workflow.blocking(encode, returned, workflow.files, limits)
    ended.secrets = tuple(secrets)
    workflow.secrets += secrets
    try:
        return await workflow.read(ended.result, reader)
    except Invalid as error:
        raise errors.InvalidResult(
            f"the result does not fit its annotation: {error.detail}"
        ) from None


def _note_failure(
    workflow: Workflow,
    raised: Exception,
    step: RunningStep,
    ended: work.StepEnded,
    *,
    may_retry: bool,
) -> None:
    error = errors.deciding_error(raised)
    if workflow.cancellation.requested:
        raise errors.Canceled from raised
    if isinstance(error, errors.Defer):
        workflow.waiting.begin_unwinding(error)
        if workflow.waiting.cause is error:
            workflow.next_of_deferral = step.next
        raise Unwinding from None
    log_error("step failed", raised, step=step.name)
    workflow.fatal = raised if errors.is_fatal(raised) else workflow.fatal
    ended.outcome = "failed" if may_retry and not isinstance(error, errors.NO_RETRY) else "aborted"
    ended.result = None
    ended.error = dumps(redacted(errors.error_document(error), workflow.secrets))


def _refuse_untyped(value: Any, files: AttemptFiles, limits: Limits) -> NoReturn:
    if type(value) in (str, list, dict):
        payloads.encode_step_result(value, files, limits)  # If it is too large, this says so.
    raise errors.InvalidResult(
        f"the result, a {type(value).__name__}, is not plain JSON, so a replay cannot rebuild it: "
        "annotate the function's return with a type that pydantic can read"
    )
