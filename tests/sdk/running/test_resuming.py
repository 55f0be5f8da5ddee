import json
from datetime import UTC, datetime, timedelta

import pytest

from actiond import AsyncContext, Context, Defer, action
from actiond.model.errors import SetupError
from actiond.model.limits import Limits
from actiond.sdk.loading.config import read_config
from actiond.testing import run


def test_a_delay_is_seconds_a_timedelta_or_a_time():
    later = datetime.now(UTC) + timedelta(hours=1)
    for when in (3600, timedelta(hours=1), later):
        assert Defer(when).seconds == pytest.approx(3600, abs=60)
    assert Defer(-5).seconds == 0
    assert Defer(after="urn:one").after == ("urn:one",)


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        (datetime(2030, 1, 1), "no time zone"),
        (float("nan"), "100 years"),
        (["urn:a"], "after=ids"),
        (None, "needs seconds"),
    ],
)
def test_a_bad_delay_names_its_cause(when, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Defer(when)


def test_a_deferral_keeps_the_checkpoint_unless_it_gives_a_state():
    seen = []

    @action()
    async def wait(ctx: AsyncContext):
        seen.append(ctx.state)
        if ctx.attempt == 1:
            await ctx.checkpoint("saved")
            raise Defer(60)
        if ctx.attempt < 4:
            raise Defer(60, state="given" if ctx.attempt == 2 else None)

    assert run(wait).action["actionStatus"] == "CompletedActionStatus"
    assert seen == [None, "saved", "given", None]


def defer_with(_, state):
    raise Defer(1, state=state)


@pytest.mark.parametrize("give", [Context.checkpoint, defer_with, Context.output])
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (object(), "not JSON"),
        ("x" * 200, "(--max-"),
        (json.loads("[" * 65 + "]" * 65), "--max-depth"),
    ],
    ids=["object", "large", "deep"],
)
def test_what_cannot_be_stored_fails_with_the_cause(give, value, cause):
    @action()
    def store(ctx: Context):
        give(ctx, value)

    done = run(store, limits=Limits(max_result_size=100, max_output_size=100))
    assert cause in done.action["error"]["description"]
    assert done.output == done.checkpoints == []


def test_output_is_batched_and_all_arrives_before_a_failure():
    @action()
    def babble(ctx: Context):
        for number in range(2000):
            ctx.output(number)
        raise RuntimeError

    done = run(babble)
    assert done.output == list(range(2000))
    assert len(done.events) < 200 and done.events[-1].kind == "status"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"[A]\nx = \n", "line 2, column"), (b"x = 1", "in no table"), (b"\xff\xfe", "UTF-8")],
)
def test_a_bad_config_is_one_line_that_names_the_file(tmp_path, content, cause):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(SetupError, match=rf"^.*bad\.toml.*{cause}.*$"):
        read_config(tmp_path / "bad.toml")
