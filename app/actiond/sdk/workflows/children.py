"""`ctx.call` and `ctx.gather`, which run other actions as children."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from actiond.model.json.codec import dumps, loads
from actiond.sdk import errors
from actiond.sdk.encoding import payloads
from actiond.sdk.encoding.typed_results import ResultReader, reader_of
from actiond.sdk.errors import InvalidStep, StepFailed
from actiond.sdk.handler_inputs import described, prepared
from actiond.sdk.prepared import Prepared
from actiond.sdk.running.next_actions import NextActions
from actiond.sdk.workflows.workflow import Workflow, durable
from actiond.telemetry import tracing
from actiond.wire import work

Child = Prepared[Any] | Mapping[str, Any]


async def call(
    workflow: Workflow, name: str, target: Any, args: tuple[Any, ...], inputs: dict[str, Any]
) -> Any:
    is_action = isinstance(target, Prepared | Mapping)
    if is_action and (args or inputs):
        raise TypeError("ctx.call takes inputs only with a handler: give them to prepare")
    reader = _reader_for(target) if is_action else reader_of(described(target)[0].returns)
    [outcome] = await _outcomes(
        workflow,
        name,
        "call",
        lambda: [target if is_action else prepared(target, args, inputs)],
        lambda _: reader,
    )
    if isinstance(outcome, StepFailed):
        raise outcome
    return outcome


async def gather(
    workflow: Workflow, name: str, actions: Iterable[Child], return_exceptions: bool
) -> list[Any]:
    listed = list(actions)
    if wrong := [each for each in listed if not isinstance(each, Prepared | Mapping)]:
        raise TypeError(
            f"ctx.gather takes prepared actions or dicts, not a {type(wrong[0]).__name__}"
        )

    def reader_at(position: int) -> ResultReader:
        return _reader_for(listed[position] if position < len(listed) else {})

    outcomes = await _outcomes(workflow, name, "gather", lambda: listed, reader_at)
    if len(outcomes) != len(listed):  # The results would be paired with the wrong actions.
        workflow.fail(
            InvalidStep(
                f"{name!r} began with {len(outcomes)} actions, and now has {len(listed)}: "
                "make the list in a step, so that a replay has the same one"
            )
        )
    for outcome in outcomes:
        if isinstance(outcome, StepFailed) and not return_exceptions:
            raise outcome
    return outcomes


def _reader_for(action: Child) -> ResultReader:
    return reader_of(action.returns if isinstance(action, Prepared) else Any)


@durable
async def _outcomes(
    workflow: Workflow,
    name: str,
    kind: Literal["call", "gather"],
    actions: Callable[[], Iterable[Child]],
    readers: Callable[[int], ResultReader],
) -> list[Any]:
    """Return each child's result or `StepFailed`. A replay does not call `actions`."""
    key = workflow.claim(name, kind)
    if (stored := workflow.history.steps.get(key)) is None:
        with workflow.waiting:
            children = await _encoded(workflow, list(actions()))
            began = workflow.history.began(key, kind)
            began.next_actions, began.secrets = tuple(children.texts), tuple(children.secrets)
            began.trace = tracing.current_trace.get()
            stored = await workflow.history.state_after(began)
    stored = await workflow.once_ended(stored)
    outcomes = loads(stored.result or "[]")
    while len(outcomes) < stored.children:
        with workflow.waiting:
            page = await workflow.history.report(
                work.ReadOutcomes(0, workflow.token, key, len(outcomes))
            )
        if not page.items:
            raise errors.Canceled  # The broker has given the action to another worker.
        outcomes += map(loads, page.items)
    if stored.error:
        workflow.history.note_received(stored)
    return [
        StepFailed(name, outcome["error"])
        if "error" in outcome
        else await workflow.stored_value(name, dumps(outcome["result"]), readers(position))
        for position, outcome in enumerate(outcomes)
    ]


async def _encoded(workflow: Workflow, actions: list[Child]) -> NextActions:
    children = workflow.next.for_step()
    documents = [each.document if isinstance(each, Prepared) else each for each in actions]
    try:
        if payloads.is_plain(documents, workflow.runtime.limits):
            list(map(children.add, documents))
        else:  # They may hold files, which are slow to store.
            await workflow.blocking(list, map(children.add, documents))
    except errors.TooManyChildren as error:
        workflow.fail(error)
    return children
