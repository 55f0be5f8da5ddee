"""The workflows that the tests of steps, children and waits run."""

import asyncio
import os
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel, SecretStr

from actiond import Abort, AsyncContext, Context, Defer, File, StepFailed, action, prepare


def note(log: str, word: str) -> int:
    """Record a side effect, and return how often it has happened."""
    with open(log, "a") as file:
        file.write(word + "\n")
    return Path(log).read_text().split().count(word)


class Receipt(BaseModel):
    amount: Decimal
    card: SecretStr
    pdf: Path


@action()
def double(n: int) -> int:
    if n < 0:
        raise Abort(f"{n} is negative")
    return 2 * n


@action()
async def async_double(n: int) -> int:
    return 2 * n


@action()
def shout(ctx: Context, text: File) -> Path:
    (path := ctx.scratch / "loud.txt").write_text(f"{text.name}: {text.path.read_text().upper()}")
    return path


@action()
def everything(ctx: Context, log: str) -> list[object]:
    note(log, "top")
    first = ctx.step("first", note, log, "first")
    try:
        doubled = ctx.call("child", double, n=4)
        many = ctx.gather("many", [prepare(double, n=n) for n in range(3)])
        ctx.wait("pause", timedelta(milliseconds=50))
    except Exception:
        return ["swallowed"]
    finally:
        last = ctx.step("last", note, log, "last")
    return [first, doubled, many, last]


@action()
def typed(ctx: Context, log: str) -> list[str]:
    def pay() -> Receipt:
        (pdf := ctx.scratch / "receipt.txt").write_text("paid")
        return Receipt(amount=Decimal("0.10"), card=SecretStr("4242-4242"), pdf=pdf)

    receipt = ctx.step("pay", pay)
    note(log, f"{receipt.amount!r},{receipt.card.get_secret_value()},{receipt.pdf.read_text()}")
    loud = ctx.call("shout", shout, text=File(receipt.pdf))
    return [loud.read_text()]


@action(retries=2, backoff=0.01)
def flaky(ctx: Context, log: str, failures: int) -> list[str]:
    def attempt(word: str) -> str:
        note(log, f"key:{word}:{ctx.idempotency_key}")
        if note(log, word) <= failures:
            raise ConnectionError("no route")
        return word

    return [ctx.step(word, attempt, word) for word in ("a", "b")]


@action()
def undoing(ctx: Context, log: str, undo: bool) -> str:
    def ship() -> str:
        if note(log, "ship") == 1:
            raise Abort("no stock")
        return "shipped"

    ctx.step("charge", note, log, "charge")
    try:
        return ctx.step("ship", ship)
    except StepFailed:
        if undo:
            ctx.step("refund", note, log, "refund")
        raise


@action()
def fails_once(log: str, word: str) -> str:
    if note(log, word) == 1 and word == "bad":
        raise Abort("not yet")
    return word


@action()
def gathering(ctx: Context, log: str) -> list[str]:
    return ctx.gather("all", [prepare(fails_once, log=log, word=w) for w in ("good", "bad")])


@action()
def mixed(ctx: Context) -> list[object]:
    outcomes = ctx.gather("all", [prepare(double, n=n) for n in (1, -1)], return_exceptions=True)
    return [each.error if isinstance(each, StepFailed) else each for each in outcomes]


@action()
def wide(ctx: Context, count: int) -> int:
    return sum(ctx.gather("all", [prepare(async_double, n=n) for n in range(count)]))


@action()
def long_history(ctx: Context) -> int:
    sizes = [len(ctx.step(f"big-{n}", lambda: "x" * 100_000)) for n in range(8)]
    ctx.wait("replay", 0.01)
    return sum(sizes)


@action(retries=3)
def misuse(ctx: Context, how: str) -> None:
    try:
        if how == "twice":
            ctx.step("send", int)
            ctx.step("send", int)
        elif how == "nested":
            ctx.step("outer", lambda: ctx.wait("inner", 1))
        elif how == "kind":
            ctx.wait("x", 0.01) if ctx.attempt == 1 else ctx.step("x", int)
        elif how == "type":
            ctx.step("x", str if ctx.attempt == 1 else Receipt)
            ctx.wait("replay", 0.01)
    except Exception:
        return
    ctx.step("untyped", lambda: Decimal(1))


@action()
def deferring(ctx: Context, log: str) -> int:
    def poll() -> int:
        ctx.then(prepare(fails_once, log=log, word=f"inside{ctx.attempt}"))
        if ctx.attempt == 1:
            raise Defer(0.01)
        return ctx.attempt

    ctx.then(prepare(fails_once, log=log, word=f"outside{ctx.attempt}"))
    polled = ctx.step("poll", poll)
    ctx.wait("replay", 0.01)
    return polled


@action(redeliveries=1)
def crashing(ctx: Context, log: str) -> int:
    def crash_once(word: str) -> None:
        if note(log, word) == 1:
            os._exit(1)

    for word in "ab":
        ctx.step(word, crash_once, word)
    return ctx.attempt


@action()
async def branches(ctx: AsyncContext, log: str) -> list[object]:
    async def slow(word: str) -> int:
        await asyncio.sleep(0.1)
        return note(log, word)

    async def branch() -> int:
        await ctx.step("one", slow, "one")
        await asyncio.sleep(0.1)  # Code outside a step may await too.
        await ctx.step("two", slow, "two")
        return await ctx.call("child", double, n=1)

    async with asyncio.TaskGroup() as group:
        done = group.create_task(branch())
        group.create_task(ctx.wait("week", timedelta(days=7)))
    return [done.result()]


@action()
async def race(ctx: AsyncContext) -> int:
    child = asyncio.create_task(ctx.call("child", double, n=21))
    deadline = asyncio.create_task(ctx.wait("deadline", timedelta(days=1)))
    await asyncio.wait([child, deadline], return_when=asyncio.FIRST_COMPLETED)
    deadline.cancel()
    return await child


@action()
async def chain(ctx: AsyncContext, count: int) -> int:
    return sum([await ctx.call(f"call-{n}", async_double, n=n) for n in range(count)])


@action()
def idle(ctx: Context) -> None:
    ctx.sleep(600)


@action()
def waits_for_idle(ctx: Context, log: str) -> None:
    try:
        ctx.call("idle", idle)
    finally:
        ctx.step("after", note, log, "after")
