"""A deploy that renames a parameter never runs an action with the client's value dropped."""

import json
from typing import Annotated

from pydantic import AliasChoices, BaseModel, Field

from actiond import action
from actiond.model.given import why_not_taken
from actiond.sdk.handlers import function_handler
from actiond.wire import work
from tests.broker.rig import ids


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


def pool_of(rig, function, workers=1):
    return rig.pool(function_handler(function).definition, workers=workers)


def deploy(rig, before, after, *inputs):
    """Submit under one version, which then leaves, and start the other."""
    leaving = pool_of(rig, before, workers=0)
    actions = rig.submit_batch(*({"n": n} | each for n, each in enumerate(inputs)))
    leaving.say(work.Draining())
    worker = pool_of(rig, after).workers[0]
    rig.pass_time(4)
    ran = worker.drain()
    rig.pass_time(1)
    return actions, ran


def test_with_no_pool_that_takes_a_value_the_action_fails_and_names_it(rig):
    actions, ran = deploy(rig, old, new, {"amount": 5}, {}, {"name": "Ada"}, {"note": "none"})
    assert ran == [1]  # The default of `note` was the service's, not the client's.
    errors = [rig.get(actions[n])["error"] for n in (0, 2, 3)]
    assert {error["name"] for error in errors} == {"InvalidInput"}
    assert [error["description"].partition(":")[0] for error in errors] == [
        "/amount",
        "/name",
        "/note",
    ]
    assert "did you mean 'amount_cents'?" in errors[0]["description"]


def test_a_renamed_field_of_a_model_counts_too(rig):
    inputs = {"lines": {"a": [{}, {"amount": 5}]}}, {"lines": {"a": [{}]}}
    actions, ran = deploy(rig, old_lines, new_lines, *inputs)
    assert ran == [1] and rig.error(actions[0]) == "InvalidInput"


def test_while_pools_disagree_each_action_goes_to_one_that_takes_it(rig):
    [old_worker] = pool_of(rig, old).workers
    rig.submit_batch(*({"n": n, "amount": 5} for n in range(100)))
    [new_worker] = pool_of(rig, new).workers
    renamed = rig.submit_batch(*({"n": n, "amount_cents": 500} for n in (100, 101)))
    assert new_worker.ids == ids(renamed[0])
    rig.restart()
    rig.pass_time(5)
    while old_worker.running:
        old_worker.end(seconds=0.0001)  # So quick an action is prefetched.
    assert new_worker.drain() == [100, 101]
    assert [json.loads(each.action)["n"] for each in old_worker.history] == list(range(100))
    assert rig.figures().failed == 0


def test_a_version_that_keeps_extras_or_has_the_old_name_as_an_alias_takes_it(rig):
    @action("JobAction", extra="keep")
    def keeping(n: int): ...

    @action("JobAction")
    def aliased(n: int, cents: Annotated[int, Field(validation_alias=AliasChoices("c", "amount"))]):
        pass

    for version in (keeping, aliased):
        schema = function_handler(version).definition.input_schema
        assert why_not_taken((("n",), ("amount",)), schema) is None
