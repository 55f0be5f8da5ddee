"""`testing.run` replays a workflow as the service does."""

from datetime import timedelta

import pytest
from pydantic import BaseModel, field_validator

from actiond import AsyncContext, Context, NoAnswer, action, testing
from actiond.model.errors import Invalid
from tests.workflows import flows


class Decision(BaseModel):
    approved: bool
    note: str = ""

    @field_validator("note")
    @classmethod
    def is_polite(cls, note):
        if "!" in note:
            raise ValueError("no shouting")
        return note


effects = []


@pytest.fixture(autouse=True)
def no_effects_yet():
    effects.clear()


@action()
def refund(ctx: Context) -> list[object]:
    effects.append("outside")
    decision = ctx.ask("approval", Decision, "Refund?", notify=effects.append)
    ctx.step("pay", effects.append, "pay")
    doubled = ctx.call("double", flows.double, n=2)
    ctx.wait("cool-off", timedelta(days=7))
    return [decision.approved, doubled]


@action()
async def impatient(ctx: AsyncContext) -> str:
    try:
        return await ctx.ask("colour", str, timeout=timedelta(days=30))
    except NoAnswer:
        return f"grey {await ctx.call('double', flows.async_double, n=1)}"


def run_refund(answer, **options):
    return testing.run(refund, others=[flows], answers={"approval": answer}, **options)


def test_it_answers_questions_skips_waits_and_lists_the_steps():
    run = run_refund(Decision(approved=True))
    assert run.action["result"] == [True, 4]
    assert [(step["name"], step["kind"], step.get("result")) for step in run.steps] == [
        ("approval", "ask", {"approved": True, "note": ""}),
        ("approval (notify)", "step", None),
        ("pay", "step", None),
        ("double", "call", 4),
        ("cool-off", "wait", None),
    ]
    assert (effects.count("outside"), effects.count("pay")) == (4, 1)
    assert effects[1].startswith("http://actiond.test/actions/")


def test_a_crash_after_each_step_repeats_only_what_is_outside_them():
    run = run_refund({"approved": True}, crash_after_each_step=True)
    assert run.action["result"] == [True, 4]
    assert (effects.count("outside"), effects.count("pay")) == (6, 1)


def test_a_question_with_no_answer_times_out_or_is_an_error():
    assert testing.run(impatient, others=[flows]).action["result"] == "grey 2"
    with pytest.raises(LookupError, match="the workflow asks 'approval'"):
        testing.run(refund)


def test_a_wrong_answer_is_an_error_that_says_why():
    with pytest.raises(Invalid, match="/approved"):
        run_refund({"approved": "perhaps"})
    with pytest.raises(LookupError, match="no shouting"):
        run_refund({"approved": True, "note": "NOW!"})
