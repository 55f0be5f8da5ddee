import asyncio
import collections
import dataclasses
import datetime
import enum
import functools
import itertools
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy
import pytest
from pydantic import BaseModel
from typing_extensions import TypedDict

from actiond import AsyncContext, Context, action
from actiond.model.limits import Limits
from actiond.testing import Invalid, run
from tests.sdk.test_functions import nested, returning


class Color(enum.Enum):
    RED = "red"


class Size(TypedDict):
    width: int


@dataclasses.dataclass
class Order:
    day: datetime.date
    size: Size
    price: Decimal = Decimal("1.10")


class Score(BaseModel):
    value: Any


def test_dataclasses_and_typed_dicts_are_parameters():
    @action()
    def reorder(order: Order, size: Size) -> Order:
        return dataclasses.replace(order, day=order.day + datetime.timedelta(1), size=size)

    order = {"day": "2030-01-31", "size": {"width": 1}}
    done = run(reorder, {"order": order, "size": {"width": 2}})
    assert done.action["result"] == {"day": "2030-02-01", "size": {"width": 2}, "price": "1.10"}
    with pytest.raises(Invalid, match="/size/width"):
        run(reorder, {"order": order, "size": {"width": "wide"}})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({Color.RED: 1, datetime.date(2030, 1, 1): 2, 3: 4}, {"red": 1, "2030-01-01": 2, "3": 4}),
        ({uuid.UUID(int=0): range(2)}, {"00000000-0000-0000-0000-000000000000": [0, 1]}),
        ({numpy.int64(1): numpy.float32(0.5)}, {"1": 0.5}),
        (numpy.eye(2) > 0, [[True, False], [False, True]]),
        (Score(value=numpy.arange(2)), {"value": [0, 1]}),
        ([{"a": 1}.values()] * 2, [[1], [1]]),
    ],
)
def test_everyday_values_become_json(value, expected):
    assert run(returning(value)).action["result"] == expected


@pytest.mark.parametrize("value", [numpy.datetime64(1, "ns"), numpy.array([numpy.nan]), {(1,): 1}])
def test_a_value_that_json_would_distort_is_refused(value):
    assert "is not JSON" in run(returning(value)).action["error"]["description"]


@pytest.mark.parametrize("kind", [iter, collections.deque])
def test_a_path_is_stored_whatever_holds_it(kind):
    [media] = run(returning(kind([Path(__file__)]))).action["result"]
    assert media["contentUrl"].startswith("/blobs/")


@pytest.mark.parametrize("way", ["result", "checkpoint", "output"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: functools.reduce(lambda inner, _: [inner, inner], range(60), 0),
        lambda: ["x" * 10**6] * 10**6,
        lambda: numpy.broadcast_to(0, (10**6, 10**6)),
        itertools.count,
    ],
    ids=["doubling", "terabyte", "array", "endless"],
)
def test_a_value_far_past_a_limit_is_refused_without_being_written_out(make, way):
    @action()
    def give(ctx: Context):
        return make() if way == "result" else getattr(ctx, way)(make())

    error = run(give, limits=Limits(max_result_size=5000, max_output_size=5000)).action["error"]
    size = "--max-output-size" if way == "output" else "--max-result-size"
    assert size in error["description"]


def test_a_result_too_deep_for_python_names_the_limit():
    assert "--max-depth" in run(returning(nested(100_000))).action["error"]["description"]


def test_a_coroutine_under_a_plain_decorator_gets_a_context_to_await():
    async def resume(ctx: AsyncContext):
        await ctx.checkpoint("saved")

    done = run(action(functools.wraps(resume)(lambda **given: resume(**given))))
    assert (done.action["actionStatus"], done.checkpoints) == ("CompletedActionStatus", ["saved"])


def test_a_function_under_an_async_decorator_gets_a_context_that_blocks():
    def resume(ctx: Context):
        ctx.checkpoint("saved")

    @action()
    @functools.wraps(resume)
    async def threaded(**given):
        return await asyncio.to_thread(resume, **given)

    assert run(threaded).checkpoints == ["saved"]
