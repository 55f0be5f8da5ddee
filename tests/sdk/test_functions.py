import collections
import datetime
import json
import logging
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import pytest
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from actiond import Abort, AsyncContext, Context, action
from actiond.model.errors import Invalid, SetupError
from actiond.model.limits import Limits
from actiond.sdk.loading.handlers import function_handler
from actiond.testing import run


def returning(value):
    @action()
    def give():
        return value

    return give


def raising(error):
    @action()
    def fail():
        raise error

    return fail


def test_a_function_becomes_a_template_and_stays_a_function():
    @action(target="put /sizes/{name}", retries=2)
    def resize_image(name: str, ctx: Context | None = None, width: int = 3) -> int:
        """Make it smaller."""
        return width

    definition = function_handler(resize_image).definition
    template = json.loads(definition.template)
    assert resize_image("a") == 3
    assert definition.name == template["@type"] == "ResizeImageAction"
    assert template["description"] == "Make it smaller."
    assert template["target"]["httpMethod"] == "PUT"
    assert template["name-input"]["valueRequired"] and not template["width-input"]["valueRequired"]
    assert "ctx-input" not in template
    assert (definition.policy.retries, definition.policy.concurrency) == (2, 1)


def test_parameters_arrive_as_their_annotated_types():
    class Stay(BaseModel):
        model_config = ConfigDict(strict=True)
        start: datetime.date

    @action
    def book(stay: Stay, json: tuple[int, int], tags: list[str], nights: int = Field(2, ge=1)):
        return [stay.start + datetime.timedelta(nights), json, tags]

    done = run(book, {"stay": {"start": "2027-01-30"}, "json": [1, 2], "tags": ["a"]}).action
    assert done["result"] == ["2027-02-01", [1, 2], ["a"]]


def test_the_docstring_is_never_a_parameters_value():
    @action()
    def note(description: str = "none given"):
        """Take a note."""
        return description

    assert run(note).action["result"] == "none given"


def test_any_text_and_integer_reach_the_handler_and_come_back():
    @action()
    def echo(text: str, number: int):
        return [text, number]

    sent = {"text": "\x00\ud800é", "number": 10**40}
    assert run(echo, sent).action["result"] == list(sent.values())


def test_input_against_the_schema_is_refused():
    @action()
    def wait(seconds: Annotated[int, Field(le=5)]): ...

    with pytest.raises(Invalid, match="/seconds"):
        run(wait, {"seconds": 6})


def test_input_that_only_pydantic_can_judge_is_invalid_input():
    def even(number):
        if number % 2:
            raise ValueError("must be even")
        return number

    @action()
    def halve(number: Annotated[int, AfterValidator(even)]): ...

    done = run(halve, {"number": 3}).action
    assert done["error"]["name"] == "InvalidInput"
    assert "/number" in done["error"]["description"] and "even" in done["error"]["description"]


class AttemptState(BaseModel):
    where: Path


def takes_path(source: Path): ...
def takes_nested_path(sources: list[AttemptState] | None): ...
def takes_target(target: str): ...
def takes_anything(**properties): ...
def takes_unknown(logger: logging.Logger): ...
def takes_undefined(thing: "Missing"): ...  # noqa: F821
def yields():
    yield


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (takes_path, "'source'.*use actiond.File"),
        (takes_nested_path, "'sources'.*use actiond.File"),
        (takes_target, "'target'"),
        (takes_anything, "'properties'"),
        (takes_unknown, "Logger"),
        (takes_undefined, "Missing"),
        (yields, "cannot yield"),
    ],
)
def test_a_signature_that_cannot_be_served_is_refused_by_name(function, cause):
    with pytest.raises(SetupError, match=f"{function.__name__}: .*{cause}"):
        function_handler(action()(function))


def test_a_mistyped_option_is_refused_with_the_nearest_name():
    with pytest.raises(SetupError, match="retries"):
        function_handler(action(retrys=1)(lambda: None))


def test_an_exception_becomes_the_error():
    error = LookupError("no such thing")
    error.code = 404
    shown = run(raising(error)).action["error"]
    assert "in fail" in shown.pop("stack")
    assert shown == {
        "@type": "Error",
        "name": "LookupError",
        "description": "no such thing",
        "errorCode": 404,
    }


class Unspeakable(Exception):
    def __str__(self):
        raise RuntimeError

    @property
    def code(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("error", "description"),
    [
        (SystemExit(3), "sys.exit(3)"),
        (Unspeakable(), "str() raised RuntimeError"),
        (Abort("not today"), "not today"),
        (ValueError("x" * 10**7), "x … x"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_exception_is_a_failure_that_says_why(error, description):
    done = run(raising(error)).action
    assert done["actionStatus"] == "FailedActionStatus"
    assert done["error"]["name"] == type(error).__name__
    assert description in done["error"]["description"]
    assert len(json.dumps(done)) < 100_000


def nested(depth):
    value = 0
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (object, "not JSON"),
        (lambda: float("nan"), "not JSON"),
        (lambda: {"deep": [float("inf")]}, "not JSON"),
        (lambda: 10**5000, "not JSON"),
        (lambda: b"\xff", "not JSON"),
        (lambda: "x" * 2000, "--max-result-size"),
        (lambda: nested(65), "--max-depth"),
        (lambda: nested(100_000), "nested too deeply"),
        (lambda: Path("/no/such/file"), "/no/such/file"),
    ],
)
def test_a_result_that_cannot_be_stored_is_a_failure_that_says_why(make, cause):
    done = run(returning(make()), limits=Limits(max_result_size=1000)).action
    assert done["error"]["name"] == "InvalidResult"
    assert cause in done["error"]["description"]
    assert "result" not in done


@pytest.mark.parametrize("result", [nested(64), "é" * 499, 0, False, []], ids=range(5))
def test_a_result_within_the_limits_is_kept(result):
    assert run(returning(result), limits=Limits(max_result_size=1000)).action["result"] == result


@pytest.mark.parametrize("result", [{"total": "many"}, None])
def test_a_result_against_its_annotation_fails(result):
    @action()
    def count() -> dict[str, int]:
        return result

    assert "/result" in run(count).action["error"]["description"]


def test_an_async_function_awaits_its_context():
    @action()
    async def nap(ctx: AsyncContext) -> int:
        await ctx.sleep(0)
        return ctx.attempt

    assert function_handler(nap).definition.policy.concurrency == 10
    assert run(nap).action["result"] == 1


@pytest.mark.parametrize("fails", [False, True])
def test_next_actions_are_kept_only_if_the_attempt_completes(fails):
    @action()
    def chain(ctx: Context):
        iri = ctx.then({**ctx.action, "@type": "LaterAction"})
        if fails:
            raise RuntimeError
        return iri

    done = run(chain)
    assert [each["@id"] for each in done.next_actions] == ([] if fails else [done.action["result"]])
    assert done.action.get("result") != done.action["@id"]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from actiond import Context, Defer, File, Worker, action", {"fastapi", "httpx", "zmq"}),
        ("import actiond.pool.supervisor.main", {"fastapi", "httpx", "pydantic", "pydantic_core"}),
    ],
)
def test_imports_stay_light(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "actiond" in loaded
    assert not loaded & unwanted


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (str, ""),
        (list[int], []),
        (list[int], [1]),
        (int | None, None),
        (str | list[str], "one"),
        (str | list[str], ["one", "two"]),
        (list[int] | None, [1, 2]),
        (Any, [1, 2]),
        (Any, [1]),
        (list[list[int]], [[1], [2, 3]]),
        (dict[str, Any], {"@value": 1}),
        (dict[str, Any], {"schema:name": [1], "id": 2}),
    ],
    ids=str,
)
def test_whatever_the_annotation_allows_reaches_the_handler_unchanged(annotation, value):
    @action()
    def take(given: annotation):
        return [given]

    assert run(take, {"given": value}).action["result"] == [value]


def reordered():
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    return ordered


@pytest.mark.parametrize(
    "value",
    [
        {"text": "é \ud800 \x00\x7f", "large": [2**64, -(10**400)], "small": [5e-324, -0.0, 1e16]},
        {1: "a", None: "b", 2.5: "c", False: "d"},
        {"pair": (1, [True, None])},
        [reordered()],
    ],
    ids=["awkward scalars", "keys that are not text", "a tuple", "a subclass"],
)
def test_a_result_reads_back_as_the_json_module_would_write_it(value):
    assert json.dumps(run(returning(value)).action["result"]) == json.dumps(value)
