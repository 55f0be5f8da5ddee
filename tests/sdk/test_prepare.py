"""`prepare` checks its inputs, and a step's result is read back by its annotation."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Annotated, Generic, NamedTuple, TypeVar

import pytest
from pydantic import AliasChoices, BaseModel, Field

import actiond
from actiond import Context, File, action, prepare
from actiond.testing import run
from tests.client import typed_tasks as tasks

T = TypeVar("T")
DAY = date(2030, 1, 2)


@pytest.mark.parametrize(
    ("handler", "args", "inputs", "message"),
    [
        (tasks.invoice, (), {"ordr": 1}, "invoice: .*ordr"),
        (tasks.invoice, (), {"order": "one"}, "/order.*integer"),
        (tasks.invoice, (), {}, "order"),
        (tasks.invoice, (), {"order": object()}, "JSON"),
        (tasks.invoice, (), {"order": float("nan")}, "invoice"),
        (tasks.invoice, (1,), {"order": 1}, "one twice"),
        (tasks.invoice, (1, 2, 3), {}, "too many"),
        (tasks.invoice, (1,), {"ctx": None}, "ctx"),
        (tasks.aliased, (), {"sender": 1}, "/from"),
        (tasks.Till.double, (), {"amont": 1}, "amont"),
        (tasks.reverse, (), {"password": 1}, "/password"),
        (tasks.describe, (), {"object": 1}, "/object"),
        (tasks.describe, (), {"object": "a.txt"}, "/object"),
        (len, (), {}, "is not a handler"),
        ({"@type": "InvoiceAction"}, (), {}, "is not a handler"),
        ("InvoiceAction", (), {}, "is not a handler"),
    ],
)
def test_a_wrong_input_is_a_type_error(handler, args, inputs, message):
    with pytest.raises(TypeError, match=message):
        prepare(handler, *args, **inputs)


@pytest.mark.parametrize("url", ["https://files.example/a.txt", "http://files.example:8080/a.txt"])
def test_the_host_of_a_remote_file_is_left_to_the_service(url):
    media = {"@type": "MediaObject", "contentUrl": url}
    assert prepare(tasks.describe, object=media).document["object"] == media


def test_an_input_may_be_named_as_a_parameter_of_prepare_or_call():
    @action
    def join(name: str, handler: str) -> str:
        return name + handler

    @action
    def parent(ctx: Context) -> list[str]:
        first = ctx.call("first", join, name="a", handler="b")
        return [first, ctx.call("second", prepare(join, name="c", handler="d"))]

    assert run(parent, {}, others=[join]).action["result"] == ["ab", "cd"]


def test_a_parameter_with_several_aliases_is_given_by_its_own_name():
    @action
    def greet(who: Annotated[str, Field(validation_alias=AliasChoices("to", "for"))]) -> str:
        return who

    assert run(greet, prepare(greet, who="ada").document).action["result"] == "ada"


@pytest.mark.parametrize(
    "name", ["ActionTooLarge", "NoAnswer", "OutputTooLarge", "StepFailed", "TooManyChildren"]
)
def test_an_error_that_a_handler_may_catch_is_public(name):
    assert issubclass(getattr(actiond, name), Exception)


def test_options_leave_the_original_alone():
    original = prepare(tasks.invoice, order=1).options(debounce=timedelta(seconds=1.5))
    changed = original.options(max_delay=timedelta(minutes=1), after=iter(["a"]))
    assert original.document["dispatch"] == {"debounce": 1.5}
    assert changed.document["dispatch"] == {"debounce": 1.5, "maxDelay": 60, "after": ["a"]}


def test_a_child_gets_a_local_file_and_returns_local_files(tmp_path):
    (path := tmp_path / "a.txt").write_text("hello")

    @action
    def parent(ctx: Context) -> list[str]:
        [described] = ctx.call("describe", tasks.describe, File(path, "b.csv"))
        bundle = ctx.call("bundle", tasks.bundle, pages=1)
        return [*described, bundle.pages[0].read_text()]

    done = run(parent, {}, others=[tasks.describe, tasks.bundle])
    assert done.action["result"] == ["b.csv", "text/csv", "hello", "1"]


class Page(BaseModel, Generic[T]):
    items: list[T]


class Span(NamedTuple):
    start: date
    cost: Decimal


@dataclass
class Stamp:
    day: date


class Clock:
    def __call__(self) -> date:
        return DAY

    def now(self) -> datetime | None:
        return datetime(2030, 1, 2)


def either(value) -> Stamp | Span | None:
    return value


def page() -> Page[Decimal]:
    return Page[Decimal](items=[Decimal("1.10")])


def by_day() -> dict[date, set[int]]:
    return {DAY: {1}}


def same(value: T) -> T:
    return value


@pytest.mark.parametrize(
    "function",
    [
        partial(either, Stamp(DAY)),
        partial(either, Span(DAY, Decimal("0.10"))),
        partial(either, None),
        partial(Stamp, DAY),
        partial(Span, DAY, Decimal(1)),
        partial(same, [1, "a"]),
        page,
        by_day,
        Clock(),
        Clock().now,
    ],
)
def test_a_steps_result_is_the_same_value_on_every_replay(function):
    seen = []

    @action
    def flow(ctx: Context) -> None:
        seen.append(ctx.step("one", function))
        ctx.wait("pause", 60)

    assert "error" not in run(flow, {}).action
    assert list(map(repr, seen)) == [repr(function())] * 2


class Report(BaseModel, strict=True):
    day: date
    path: Path


def test_a_strict_model_may_hold_a_path(tmp_path):
    (path := tmp_path / "a.txt").write_text("hello")

    @action
    def flow(ctx: Context) -> list[str]:
        report = ctx.step("report", Report, day=DAY, path=path)
        return [report.day.isoformat(), report.path.read_text()]

    assert run(flow, {}).action["result"] == ["2030-01-02", "hello"]


def test_paths_beside_text_come_back_as_files(tmp_path):
    (path := tmp_path / "a.txt").write_text("hello")

    def mixed() -> list[str | Path]:
        return [path, "plain", path]

    @action
    def flow(ctx: Context) -> list[str]:
        found = ctx.step("mixed", mixed)
        ctx.wait("pause", 60)
        return [each.read_text() if isinstance(each, Path) else each for each in found]

    assert run(flow, {}).action["result"] == ["hello", "plain", "hello"]
