"""Turns the arguments of `ctx.call`, `ctx.gather` and `ctx.ask` into a workflow's durable calls."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from pydantic import PydanticUserError, TypeAdapter

from actiond.model.action.step import MAX_QUESTION_BYTES, Question
from actiond.model.json.codec import dumps, escaped
from actiond.model.schema.validation import with_checkable_patterns
from actiond.sdk.encoding.typed_results import ResultReader, reader_of
from actiond.sdk.errors import InvalidStep, StepFailed, seconds_until
from actiond.sdk.loading.schemas import ClosedInputSchemas, paths_in
from actiond.sdk.prepared import Prepared
from actiond.sdk.preparing import described, prepared
from actiond.sdk.workflows.workflow import Child, Workflow


async def call(
    workflow: Workflow, name: str, target: Any, args: tuple[Any, ...], inputs: dict[str, Any]
) -> Any:
    is_action = isinstance(target, Prepared | Mapping)
    if is_action and (args or inputs):
        raise TypeError("ctx.call takes inputs only with a handler: give them to prepare")
    reader = _reader_for(target) if is_action else reader_of(described(target)[0].returns)
    [outcome] = await workflow.children(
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

    outcomes = await workflow.children(name, "gather", lambda: listed, reader_at)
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


async def ask(
    workflow: Workflow,
    name: str,
    kind: Any,
    description: str,
    timeout: object,
    by: str,
    notify: Callable[[str], object] | None,
) -> Any:
    if by not in ("operator", "owner"):
        raise ValueError(f"by must be 'operator' or 'owner', not {by!r}")
    reader = reader_of(kind)
    question = Question(
        escaped(str(description)), _schema_of(reader), "owner" if by == "owner" else "operator"
    )
    if len(question.description) + len(question.schema) > MAX_QUESTION_BYTES:
        raise ValueError(f"a question's description and schema must fit {MAX_QUESTION_BYTES} bytes")
    seconds = None if timeout is None else seconds_until(timeout, "ctx.ask's timeout")
    return await workflow.ask(name, question, reader, seconds, notify)


@lru_cache(maxsize=256)
def _schema_of(reader: ResultReader) -> str:
    try:
        schema = TypeAdapter(reader.annotation).json_schema(schema_generator=ClosedInputSchemas)
    except PydanticUserError as error:
        raise TypeError(f"ctx.ask cannot use this type: {error.message}") from None
    if paths_in(schema):
        raise TypeError("with a Path, an answer could name any local file: use actiond.File")
    return dumps(with_checkable_patterns(schema))
