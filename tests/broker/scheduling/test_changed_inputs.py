"""A deploy that renames a parameter never runs an action with the client's value dropped."""

import json
from typing import Annotated

from pydantic import AliasChoices, BaseModel, Field

from actiond import action
from actiond.model.action.given import dropped_inputs_error
from actiond.sdk.loading.handlers import function_handler
from actiond.wire import work
from tests.broker.harness import ids


class Line(BaseModel):
    amount: int = 0


class LineInCents(BaseModel):
    cents: int = 0


@action("JobAction")
def old(n: int, amount: int | None = None, name: str = "", note: str = "none"): ...


@action("JobAction")
def new(n: int, amount_cents: int | None = None, title: str = ""): ...


@action("JobAction")
def old_lines(n: int, lines: dict[str, list[Line]]): ...


@action("JobAction")
def new_lines(n: int, lines: dict[str, list[LineInCents]]): ...


def pool_of(harness, function, workers=1):
    return harness.pool(function_handler(function).definition, workers=workers)


def deploy(harness, before, after, *inputs):
    """Submit under one version, which then leaves, and start the other."""
    leaving = pool_of(harness, before, workers=0)
    actions = harness.submit_batch(*({"n": n} | each for n, each in enumerate(inputs)))
    leaving.say(work.Draining())
    worker = pool_of(harness, after).workers[0]
    harness.pass_time(4)
    ran = worker.drain()
    harness.pass_time(1)
    return actions, ran


def test_with_no_pool_that_takes_a_value_the_action_fails_and_names_it(harness):
    actions, ran = deploy(harness, old, new, {"amount": 5}, {}, {"name": "Ada"}, {"note": "none"})
    assert ran == [1]  # The default of `note` was the service's, not the client's.
    errors = [harness.get(actions[n])["error"] for n in (0, 2, 3)]
    assert {error["name"] for error in errors} == {"InvalidInput"}
    assert [error["description"].partition(":")[0] for error in errors] == [
        "/amount",
        "/name",
        "/note",
    ]
    assert "did you mean 'amount_cents'?" in errors[0]["description"]


def test_a_renamed_field_of_a_model_counts_too(harness):
    inputs = {"lines": {"a": [{}, {"amount": 5}]}}, {"lines": {"a": [{}]}}
    actions, ran = deploy(harness, old_lines, new_lines, *inputs)
    assert ran == [1] and harness.error(actions[0]) == "InvalidInput"


def test_while_pools_disagree_each_action_goes_to_one_that_takes_it(harness):
    [old_worker] = pool_of(harness, old).workers
    harness.submit_batch(*({"n": n, "amount": 5} for n in range(100)))
    [new_worker] = pool_of(harness, new).workers
    renamed = harness.submit_batch(*({"n": n, "amount_cents": 500} for n in (100, 101)))
    assert new_worker.ids == ids(renamed[0])
    harness.restart()
    harness.pass_time(5)
    while old_worker.running:
        old_worker.end(seconds=0.0001)  # So quick an action is prefetched.
    assert new_worker.drain() == [100, 101]
    assert [json.loads(each.action)["n"] for each in old_worker.history] == list(range(100))
    assert harness.stats().failed == 0


def test_a_version_that_keeps_extras_or_has_the_old_name_as_an_alias_takes_it(harness):
    @action("JobAction", extra="keep")
    def keeping(n: int): ...

    @action("JobAction")
    def aliased(n: int, cents: Annotated[int, Field(validation_alias=AliasChoices("c", "amount"))]):
        pass

    for version in (keeping, aliased):
        schema = function_handler(version).definition.input_schema
        assert dropped_inputs_error((("n",), ("amount",)), schema) is None
